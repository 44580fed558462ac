/* Folds the text of `perf script`. A sample weighs its period, or 1 where none is printed. */
#pragma once
#include "convert/perf_names.h"
#include "flame/lines.h"

typedef struct {
    PerfNaming naming;
    const char *event; /* keep only this one; NULL for the first that occurs */
} PerfReading;

typedef struct {
    size_t samples;
    bool has_periods;
    char *event;        /* that was kept, or NULL if none was named */
    char *other_events; /* that were left out, joined by commas, or NULL */
} PerfSummary;

void perf_summary_clear(PerfSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PerfSummary, perf_summary_clear)

/* Adds the samples to `tree`, from their innermost frame if `reverse` is set, and rejects the lines
 * that are not perf's. */
PerfSummary perf_script_read(FlameTree *tree, FlameLines *lines, const PerfReading *reading,
                             bool reverse);

/* Whether the line is more likely perf's than a folded stack, which `ends_in_number`. */
bool perf_script_claims(const FlameLine *line, bool ends_in_number);
