#include "unit.h"

#include "stats/student.h"
#include "stats/summary.h"

TEST(summarises_a_sample)
{
    const double values[] = {9, 2, 4, 4, 5, 4, 7, 5};
    assert_near(stats_mean(values, 8), 5, 1e-12);
    assert_near(stats_variance(values, 8), 32.0 / 7, 1e-12);
    assert_near(stats_median(values, 8), 4.5, 0);
    assert_near(stats_percentile(values, 8, 0), 2, 0);
    assert_near(stats_percentile(values, 8, 0.9), 7.6, 1e-12);
    assert_near(stats_percentile(values, 8, 1), 9, 0);
}

TEST(too_few_values_give_nan)
{
    const double one = 1;
    assert_true(isnan(stats_mean(NULL, 0)));
    assert_true(isnan(stats_median(NULL, 0)));
    assert_true(isnan(stats_variance(&one, 1)));
    assert_near(stats_median(&one, 1), 1, 0);
}

TEST(student_agrees_with_its_closed_forms)
{
    for (int step = -80; step <= 80; step++) {
        double t = step / 4.0;
        assert_near(student_cdf(t, 1), 0.5 + atan(t) / M_PI, 1e-12);
        assert_near(student_cdf(t, 2), 0.5 + t / (2 * sqrt(2 + t * t)), 1e-12);
        assert_near(student_cdf(t, INFINITY), erfc(-t / M_SQRT2) / 2, 1e-6);
    }
    assert_near(student_cdf(INFINITY, 3), 1, 0);
}

TEST(student_quantiles_agree_with_tables)
{
    assert_near(student_quantile(0.975, 1), 12.7062, 1e-4);
    assert_near(student_quantile(0.975, 4), 2.7764, 1e-4);
    assert_near(student_quantile(0.025, 30), -2.0423, 1e-4);
    assert_near(student_quantile(0.995, 10), 3.1693, 1e-4);
    assert_near(student_cdf(student_quantile(0.9, 2.5), 2.5), 0.9, 1e-12);
    assert_true(isnan(student_quantile(1, 5)));
    assert_true(isnan(student_quantile(0.9, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summarises_a_sample),
        cmocka_unit_test(too_few_values_give_nan),
        cmocka_unit_test(student_agrees_with_its_closed_forms),
        cmocka_unit_test(student_quantiles_agree_with_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
