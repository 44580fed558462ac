/* The values that a workload takes from its program's lines, by its patterns' named groups. */
#pragma once
#include "score/score.h"
#include "workload/workload.h"

/* Fails on a value whose group or window key does not exist. */
bool values_check(const Workload *workload, GError **error);

/* The number that a group matched; NaN if it is none, or if `match` is NULL. */
double values_read_number(const GMatchInfo *match, const char *group);

/* The keys to keep in the window that `close` ends. The caller frees them. */
cJSON *values_of_window(const Workload *workload, const GMatchInfo *close);

/* The workload's own keys of the result. `summary` is NULL if that line never came. The caller
 * frees them. */
cJSON *values_of_result(const Workload *workload, const GMatchInfo *summary, const Score *score,
                        const GArray *windows);
