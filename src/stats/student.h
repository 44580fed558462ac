/* Student's t distribution. `freedom`, its degrees of freedom, is positive and may be fractional.
 */
#pragma once

/* The chance of a value of at most `t`. */
double student_cdf(double t, double freedom);

/* The inverse: student_quantile(0.975, n - 1) standard errors make a 95% interval. NaN unless
 * `probability` lies strictly between 0 and 1. */
double student_quantile(double probability, double freedom);
