/* Tells brief spikes from changes of level. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Marks each value that lies further from the median of its neighbours than `least_distance`, and
 * far further than is usual in that part of the series. A run of more than `longest_spike` values
 * is a change of level, and is not marked. The caller frees the result. */
bool *outliers_mark(const double *values, size_t count, size_t longest_spike,
                    double least_distance);
