/* Ctrl-C, SIGTERM and SIGHUP, which end a suite once the launch that is running has been stored. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

/* Catches them from now on. */
void ending_catch(void);
/* Takes note of a signal that other code caught meanwhile; 0 is none. */
void ending_note(int signal);

/* The first signal that came, or 0. */
int ending_signal(void);

/* Passes each signal on to `child`, and one that has come already; 0 stops that. */
void ending_forward_to(pid_t child);

/* Returns false, and early, if a signal came. */
bool ending_sleep(double seconds);
