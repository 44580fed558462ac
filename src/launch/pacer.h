/* Reads readiness and ops from a program's lines, and cuts the launch into windows. */
#pragma once
#include "launch/launch.h"

typedef struct Pacer Pacer;

/* Fails on a bad regex in the plan. */
Pacer *pacer_new(Launch *launch, GError **error);
void pacer_free(Pacer *pacer);

void pacer_read_line(Pacer *pacer, const char *text, size_t length);
void pacer_mark_ready(Pacer *pacer);
void pacer_count_ops(Pacer *pacer, double ops);
/* All lines that have arrived are read. Ends the window if an op has come after its time. */
void pacer_catch_up(Pacer *pacer);

/* When the open window of plain time is to end, or infinity. */
double pacer_next_edge(const Pacer *pacer);
void pacer_end_timed_window(Pacer *pacer);
/* The launch is ending: what happens from now on is in no window. */
void pacer_stop(Pacer *pacer);

/* Whether windows hold ops, not seconds. A part's own windows are taken to. */
bool pacer_counts_ops(const Pacer *pacer);
/* Whether --ready names a line that has not come. */
bool pacer_awaits_ready(const Pacer *pacer);
void pacer_warn(const Pacer *pacer, Warnings *warnings);
