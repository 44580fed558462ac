/* The least-squares line through evenly spaced values. */
#pragma once
#include <stddef.h>

typedef struct {
    double slope;   /* per value */
    double scatter; /* the sum of the squared distances from the line */
    double chance;  /* that independent noise alone slopes as steeply in this direction */
} Trend;

/* Needs three values. */
Trend trend_fit(const double *values, size_t count);
