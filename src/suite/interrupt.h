/* Ctrl-C, SIGTERM and SIGHUP, which end a suite once the launch that is running has been stored. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

/* Starts to catch them. Call it again after code that caught them itself, with the signal that it
 * reported, or 0. */
void interrupt_catch(int reported);

/* The first signal that came, or 0. */
int interrupt_signal(void);

/* Passes each signal on to `child`, and one that has come already; 0 stops that. */
void interrupt_forward_to(pid_t child);

/* Returns false, and early, if a signal came. */
bool interrupt_sleep(double seconds);
