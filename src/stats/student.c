#include "stats/student.h"

#include <math.h>

enum { MAX_TERMS = 1000, BISECTIONS = 64 };
/* Beyond this the distribution is normal to seven digits, and lgamma() starts to lose them. */
static const double MAX_FREEDOM = 1e7;

/* The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22. It
 * converges quickly for x < (a + 1) / (a + b + 2). */
static double incomplete_beta(double x, double a, double b)
{
    double fraction = 1, numerators = 1, denominators = 0;
    for (int term = 1; term < MAX_TERMS; term++) {
        double m = floor(term / 2.0);
        double d =
            x * (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + term - 1) * (a + term));
        denominators = 1 / (1 + d * denominators);
        numerators = 1 + d / numerators;
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-15)
            break;
    }
    double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

/* The chance of a value above |t|. */
static double upper_tail(double t, double freedom)
{
    freedom = freedom > MAX_FREEDOM ? MAX_FREEDOM : freedom;
    double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t);
    if (x < (a + 1) / (a + b + 2))
        return incomplete_beta(x, a, b) / 2;
    return (1 - incomplete_beta(t * t / (freedom + t * t), b, a)) / 2;
}

double student_cdf(double t, double freedom)
{
    double tail = upper_tail(t, freedom);
    return t > 0 ? 1 - tail : tail;
}

double student_quantile(double probability, double freedom)
{
    if (!(probability > 0 && probability < 1 && freedom > 0))
        return NAN;
    double tail = fmin(probability, 1 - probability), low = 0, high = 1;
    while (upper_tail(high, freedom) > tail) {
        low = high;
        high *= 2;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        if (upper_tail(middle, freedom) > tail)
            low = middle;
        else
            high = middle;
    }
    return probability < 0.5 ? -low : low;
}
