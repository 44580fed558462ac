#include "stats/outliers.h"

#include "stats/summary.h"

#include <glib.h>
#include <math.h>

/* What is usual is judged in blocks of about this many values, less the furthest tenth. */
enum { BLOCK = 200, FEWEST_IGNORED = 3 };
/* For normal noise this is three times the range from the 10th percentile to the 90th. */
static const double FENCE = 4.7;

/* Replaces one `old` in a sorted array. */
static void replace_sorted(double *sorted, size_t count, double old, double new)
{
    size_t at = 0;
    while (sorted[at] < old)
        at++;
    for (; at + 1 < count && sorted[at + 1] < new; at++)
        sorted[at] = sorted[at + 1];
    for (; at > 0 && sorted[at - 1] > new; at--)
        sorted[at] = sorted[at - 1];
    sorted[at] = new;
}

/* Each value's distance from a running median, which stands still near the two ends. */
static double *measure_distances(const double *values, size_t count, size_t reach)
{
    size_t width = MIN(2 * reach + 1, count);
    g_autofree double *sorted = g_memdup2(values, width * sizeof *values);
    stats_sort(sorted, width);
    double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        if (i > reach && i + reach < count)
            replace_sorted(sorted, width, values[i - reach - 1], values[i + reach]);
        distances[i] = fabs(values[i] - stats_sorted_percentile(sorted, width, 0.5));
    }
    return distances;
}

static double usual_distance(const double *distances, size_t count)
{
    return stats_percentile(distances, count, CLAMP(1 - FEWEST_IGNORED / (double)count, 0.5, 0.9));
}

bool *outliers_mark(const double *values, size_t count, size_t longest_spike, double least_distance)
{
    g_autofree double *distances = measure_distances(values, count, longest_spike);
    bool *marks = g_new(bool, count);
    size_t blocks = MAX(count / BLOCK, 1);
    for (size_t block = 0; block < blocks; block++) {
        size_t from = block * count / blocks, to = (block + 1) * count / blocks;
        double fence = fmax(FENCE * usual_distance(distances + from, to - from), least_distance);
        for (size_t i = from; i < to; i++)
            marks[i] = distances[i] > fence;
    }
    return marks;
}
