/* A ratio of two sums, such as CPU over ops, and how far it can be trusted. */
#pragma once
#include <stddef.h>

typedef struct {
    double value;
    double low, high; /* the range that it may lie in, or NaN */
} Ratio;

/* The pairs come in time order, and neighbours may be alike. The range is a 95% interval, not below
 * 0, and needs two pairs. All is NaN if the `bottoms` sum to nothing. */
Ratio ratio_estimate(const double *tops, const double *bottoms, size_t count);
