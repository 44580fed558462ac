#include "unit.h"

#include "record/sampler/sample_log.h"

static ProfileSample *entry(const SampleLog *log, guint index)
{
    return &g_array_index(log->samples, ProfileSample, index);
}

TEST(times_never_go_back)
{
    SampleLog log;
    sample_log_init(&log, 100);
    sample_log_add(&log, -0.5, 1, 1);
    sample_log_add(&log, 2, 1, 1);
    sample_log_add(&log, 1.999, 1, 1);
    assert_near(entry(&log, 0)->t, 0, 0);
    assert_near(entry(&log, 2)->t, 2, 0);
    sample_log_clear(&log);
}

/* Ten minutes at 1 kHz, in which each minute has five stacks of its own. */
TEST(a_long_launch_fits_and_keeps_its_weights_and_its_order)
{
    enum { CAPACITY = 8192, PER_MINUTE = 60000, STACKS = 5 };
    SampleLog log;
    sample_log_init(&log, CAPACITY);
    for (uint32_t i = 0; i < 10 * PER_MINUTE; i++)
        sample_log_add(&log, i / 1000.0, i / PER_MINUTE * STACKS + i % STACKS, 7);
    assert_true(log.samples->len <= CAPACITY);

    uint64_t counts[10 * STACKS] = {0};
    for (guint i = 0; i < log.samples->len; i++) {
        const ProfileSample *sample = entry(&log, i);
        uint32_t minute = sample->stack / STACKS;
        counts[sample->stack] += sample->count;
        assert_int_equal(sample->weight, 7 * sample->count);
        assert_true(i == 0 || sample->t >= entry(&log, i - 1)->t);
        assert_near(sample->t, 60.0 * minute + 30, 30);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        assert_int_equal(counts[i], PER_MINUTE / STACKS);
    for (guint back = 1; back <= CAPACITY / 4; back++)
        assert_near(entry(&log, log.samples->len - back)->t, 600 - back / 1000.0, 1e-9);
    for (guint i = 0; i < CAPACITY / 8; i++)
        assert_near(entry(&log, i)->t, i / 1000.0, 0);
    sample_log_clear(&log);
}

/* Each stack is met about once a minute, far too seldom for any to keep an entry in every span. */
TEST(with_many_stacks_each_span_keeps_its_weight_and_the_log_its_size)
{
    enum { CAPACITY = 1 << 16, SAMPLES = 1000000, STACKS = 16000, SPANS = 20 };
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    double weights[SPANS] = {0}, kept[SPANS] = {0};
    SampleLog log;
    sample_log_init(&log, CAPACITY);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint32_t span = i / (SAMPLES / SPANS), weight = span % 2 ? 300 : 100;
        sample_log_add(&log, span + 0.5, g_rand_int_range(dice, 0, STACKS), weight);
        weights[span] += weight;
    }
    assert_int_equal(log.capacity, CAPACITY);
    for (guint i = 0; i < log.samples->len; i++)
        kept[(int)entry(&log, i)->t] += (double)entry(&log, i)->weight;
    for (int span = 0; span < SPANS; span++)
        assert_near(kept[span] / weights[span], 1, 0.12);
    sample_log_clear(&log);
}

TEST(stacks_that_never_repeat_grow_the_log_and_still_tell_the_time)
{
    SampleLog log;
    sample_log_init(&log, 64);
    for (uint32_t i = 0; i < 10000; i++)
        sample_log_add(&log, i / 1000.0, i, 1);
    assert_int_equal(log.samples->len, 10000);
    for (guint i = 0; i < 10000; i++)
        assert_near(entry(&log, i)->t, entry(&log, i)->stack / 1000.0, 0);
    sample_log_clear(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_never_go_back),
        cmocka_unit_test(a_long_launch_fits_and_keeps_its_weights_and_its_order),
        cmocka_unit_test(with_many_stacks_each_span_keeps_its_weight_and_the_log_its_size),
        cmocka_unit_test(stacks_that_never_repeat_grow_the_log_and_still_tell_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
