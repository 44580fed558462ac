#include "stats/trend.h"

#include "stats/student.h"
#include "stats/summary.h"

#include <math.h>

Trend trend_fit(const double *values, size_t count)
{
    double n = (double)count, mean = stats_mean(values, count), products = 0;
    for (size_t i = 0; i < count; i++)
        products += ((double)i - (n - 1) / 2) * (values[i] - mean);
    double spread = n * (n * n - 1) / 12, slope = products / spread;
    double scatter = fmax(stats_variance(values, count) * (n - 1) - slope * products, 0);
    double error = sqrt(scatter / (n - 2) / spread);
    return (Trend){slope, scatter, slope == 0 ? 0.5 : student_cdf(-fabs(slope) / error, n - 2)};
}
