#include "analyse/launch/attribution.h"
#include "unit.h"

static uint32_t stack_of(Profile *profile, const char *thread, const char *leaf, FrameKind kind)
{
    uint32_t root = profile_intern_stack(
        profile, 0, profile_intern_frame(profile, (ProfileFrame){thread, FRAME_THREAD}));
    return profile_intern_stack(profile, root,
                                profile_intern_frame(profile, (ProfileFrame){leaf, kind}));
}

static void add_sample(Profile *profile, double t, const char *thread, double cpu_s)
{
    ProfileSample sample = {t, stack_of(profile, thread, "work", FRAME_NATIVE), 1,
                            (uint64_t)(cpu_s * 1e9)};
    g_array_append_val(profile->samples, sample);
}

static Accounts make_accounts(void)
{
    return (Accounts){.by_thread = ledger_new(1, 100), .names = g_ptr_array_new()};
}

static void charge(Accounts *accounts, Span span, const char *thread, double cpu_s)
{
    ledger_charge(accounts->by_thread, span, (Account){accounts->names->len}, &cpu_s);
    g_ptr_array_add(accounts->names, (void *)thread);
}

static void clear_accounts(Accounts *accounts)
{
    ledger_free(accounts->by_thread);
    g_ptr_array_unref(accounts->names);
}

/* Of one stack or, for stack 0, of all. */
static double seconds_of(const GArray *weights, uint32_t stack)
{
    double sum = 0;
    for (guint i = 0; i < weights->len; i++) {
        const StackWeight *each = &g_array_index(weights, StackWeight, i);
        assert_true(each->weight >= 0);
        sum += !stack || each->stack == stack ? each->weight : 0;
    }
    return sum * 1e-9;
}

TEST(what_samples_miss_goes_to_the_thread_that_lacks_it)
{
    g_autoptr(Profile) profile = profile_new();
    add_sample(profile, 1, "seen", 2);
    add_sample(profile, 9, "seen", 5);
    Accounts accounts = make_accounts();
    charge(&accounts, (Span){0, 5}, "seen", 2);
    charge(&accounts, (Span){0, 5}, "brief", 1);
    g_autoptr(GArray) weights =
        attribute_cpu(profile, &(Span){0, 5}, 1, &(MeasuredCpu){3, 0.25, &accounts});
    clear_accounts(&accounts);
    assert_near(seconds_of(weights, stack_of(profile, "seen", "work", FRAME_NATIVE)), 2, 1e-9);
    assert_near(seconds_of(weights, stack_of(profile, "brief", MARKER_KERNEL, FRAME_MARKER)), 0.25,
                1e-3);
    assert_near(seconds_of(weights, stack_of(profile, "brief", MARKER_UNSAMPLED, FRAME_MARKER)),
                0.75, 1e-3);
}

TEST(any_graph_adds_up_to_the_measured_cpu)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    const Span spans[] = {{0, 1}, {1, 2}, {3, 4}};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 500; round++) {
        g_autoptr(Profile) profile = profile_new();
        Accounts accounts = make_accounts();
        for (int i = 0, count = g_rand_int_range(random, 0, 40); i < count; i++)
            add_sample(profile, i * 0.1, names[g_rand_int_range(random, 0, 3)],
                       g_rand_double(random) / 10);
        for (int i = g_rand_int_range(random, 1, 6); i > 0; i--)
            charge(&accounts, spans[g_rand_int_range(random, 0, 3)],
                   names[g_rand_int_range(random, 1, 4)], g_rand_double(random));
        MeasuredCpu measured = {3 * g_rand_double(random), g_rand_double(random), &accounts};
        g_autoptr(GArray) weights = attribute_cpu(profile, spans, 3, &measured);
        assert_near(seconds_of(weights, 0), measured.cpu_s, 1e-9);
        clear_accounts(&accounts);
    }
}

TEST(counts_of_other_events_stand_as_they_are)
{
    g_autoptr(Profile) profile = profile_new();
    add_sample(profile, 1, "a", 2);
    g_autoptr(GArray) weights = attribute_cpu(profile, &(Span){0, 5}, 1, NULL);
    assert_int_equal(weights->len, 1);
    assert_near(seconds_of(weights, 0), 2, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_samples_miss_goes_to_the_thread_that_lacks_it),
        cmocka_unit_test(any_graph_adds_up_to_the_measured_cpu),
        cmocka_unit_test(counts_of_other_events_stand_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
