/* Batch means absorb likeness between near neighbours. What is left between the batches widens the
 * interval as it would for a first-order autoregression. */
#include "stats/ratio.h"

#include "stats/student.h"
#include "stats/summary.h"

#include <glib.h>
#include <math.h>

enum { MAX_BATCHES = 20 };
static const double MAX_LIKENESS = 0.8;

/* The lag-one autocorrelation of residuals, raised because a short series understates it. */
static double likeness(const double *residuals, size_t count)
{
    double products = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        products += i ? residuals[i - 1] * residuals[i] : 0;
        squares += residuals[i] * residuals[i];
    }
    double seen = squares > 0 ? products / squares : 0;
    return CLAMP(seen + (2 + 4 * seen) / (double)count, 0, MAX_LIKENESS);
}

Ratio ratio_estimate(const double *tops, const double *bottoms, size_t count)
{
    double bottom = stats_mean(bottoms, count);
    Ratio ratio = {bottom > 0 ? stats_mean(tops, count) / bottom : NAN, NAN, NAN};
    if (count < 2 || isnan(ratio.value))
        return ratio;

    size_t batches = MIN(count, MAX_BATCHES);
    double residuals[MAX_BATCHES] = {0};
    for (size_t i = 0; i < count; i++)
        residuals[i * batches / count] += tops[i] - ratio.value * bottoms[i];
    double alike = likeness(residuals, batches);
    double independent = (double)batches * (1 - alike) / (1 + alike);
    double error = sqrt(stats_variance(residuals, batches) / independent);
    double freedom = fmin(fmax(independent, 3), (double)batches - 1);
    double margin =
        student_quantile(0.975, freedom) * error * (double)batches / (bottom * (double)count);
    ratio.low = fmax(ratio.value - margin, 0);
    ratio.high = ratio.value + margin;
    return ratio;
}
