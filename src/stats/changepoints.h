/* Cuts a series where its mean or its variance changes. */
#pragma once
#include <glib.h>

/* Returns the index (a size_t) at which each segment starts, rising from 0. A cut must raise twice
 * the normal log-likelihood by `penalty`. `variance_floor`, which is positive, is added to each
 * segment's variance, so that changes far smaller than its root do not count. Time is linear in
 * `count`. The caller frees the result. */
GArray *changepoints_find(const double *values, size_t count, double penalty,
                          double variance_floor);
