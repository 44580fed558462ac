#include "unit.h"

#include "data/profile/id_map.h"
#include "data/profile/profile.h"
#include "data/profile/runtime_frame.h"

TEST(equal_frames_and_stacks_share_an_id)
{
    g_autoptr(Profile) profile = profile_new();
    char name[] = "parse";
    uint32_t frame = profile_intern_frame(profile, (ProfileFrame){name, FRAME_NATIVE});
    uint32_t stack = profile_intern_stack(profile, 0, frame);
    name[0] = 'x';
    assert_string_equal(profile_leaf(profile, stack)->name, "parse");
    assert_int_equal(profile_intern_frame(profile, (ProfileFrame){"parse", FRAME_NATIVE}), frame);
    assert_int_not_equal(profile_intern_frame(profile, (ProfileFrame){"parse", FRAME_JIT}), frame);
    assert_int_equal(profile_intern_stack(profile, 0, frame), stack);
    assert_true(profile_intern_stack(profile, stack, frame) > stack);
}

TEST(a_span_holds_its_start_but_not_its_end)
{
    g_autoptr(Profile) profile = profile_new();
    size_t count;
    profile_samples_in(profile, (Span){0, 9}, &count);
    assert_int_equal(count, 0);
    g_array_append_vals(profile->samples, (ProfileSample[]){{1}, {2}, {2}, {3}, {4}}, 5);
    assert_near(profile_samples_in(profile, (Span){2, 4}, &count)->t, 2, 0);
    assert_int_equal(count, 3);
    profile_samples_in(profile, (Span){4, 2}, &count);
    assert_int_equal(count, 0);
}

TEST(an_id_map_keeps_every_key_as_it_grows)
{
    IdMap map = {0};
    assert_int_equal(id_map_find(&map, 0), 0);
    for (uint32_t i = 0; i < 50000; i++) {
        uint32_t *id = id_map_slot(&map, id_map_pair(i / 100, i % 100));
        assert_int_equal(*id, 0);
        *id = i + 1;
    }
    for (uint32_t i = 0; i < 50000; i++)
        assert_int_equal(id_map_find(&map, id_map_pair(i / 100, i % 100)), i + 1);
    assert_int_equal(id_map_find(&map, id_map_pair(0, 100)), 0);
    id_map_clear(&map);
}

/* Under the sanitizers, this also fails if the table leaks as it grows. */
TEST(a_text_keeps_its_one_copy_among_many)
{
    const char *first = runtime_frame_intern_text("f0");
    for (int i = 0; i < 10000; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i);
        const char *copy = runtime_frame_intern_text(name);
        assert_string_equal(copy, name);
        assert_int_equal(copy == first, i == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_frames_and_stacks_share_an_id),
        cmocka_unit_test(a_span_holds_its_start_but_not_its_end),
        cmocka_unit_test(an_id_map_keeps_every_key_as_it_grows),
        cmocka_unit_test(a_text_keeps_its_one_copy_among_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
