#include "base/json.h"
#include "base/number.h"
#include "base/suggest.h"
#include "unit.h"

#include <math.h>
#include <string.h>

TEST(the_nearest_name_is_suggested_only_if_near)
{
    const char *const names[] = {"settle", "window", "windows", "op", NULL};
    assert_string_equal(suggest_nearest("setlte", names), "settle");
    assert_string_equal(suggest_nearest("WINDOWS", names), "windows");
    assert_null(suggest_nearest("frequency", names));
    assert_null(suggest_nearest("x", names));
}

TEST(a_number_is_all_of_its_text_but_for_a_unit)
{
    assert_near(number_parse("2.5", "%"), 2.5, 0);
    assert_near(number_parse("-1e3%", "%"), -1000, 0);
    const char *const faulty[] = {NULL, "", "%", "2,5", "2.5s", "5%%", "inf", "nan", "1e999"};
    for (size_t i = 0; i < G_N_ELEMENTS(faulty); i++)
        assert_true(isnan(number_parse(faulty[i], "%")));
}

TEST(any_bytes_give_valid_json)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 2000; round++) {
        char bytes[16] = {0};
        for (int i = g_rand_int_range(random, 0, 15); i-- > 0;)
            bytes[i] = (char)g_rand_int_range(random, 1, 256);
        g_autoptr(cJSON) object = cJSON_CreateObject();
        json_set_text(object, bytes, bytes);
        g_autofree char *line = json_to_line(object);
        assert_ptr_equal(strchr(line, '\n'), line + strlen(line) - 1);
        g_autoptr(cJSON) again = json_parse(line, strlen(line), "line", NULL);
        assert_true(cJSON_Compare(object, again, true));
    }
}

TEST(figures_keep_six_digits_and_unknown_is_null)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_set_figure(object, "a", 1.23456789e-7);
    json_set_figure(object, "b", 123456789.4);
    json_set_figure(object, "c", NAN);
    json_set_number(object, "d", -0.0001, 2);
    g_autofree char *line = json_to_line(object);
    assert_string_equal(line, "{\"a\":1.23457e-07,\"b\":123456789,\"c\":null,\"d\":0}\n");
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) value = json_parse(text, strlen(text), "f", &error);
    assert_false(value && json_check_keys(value, (const char *[]){"rounds", NULL}, &error));
    assert_non_null(strstr(error->message, message));
}

TEST(faults_in_json_are_placed)
{
    assert_refused("{\n  \"rounds\": x}", "f:2:13");
    assert_refused("{} {}", "f:1:4");
    assert_refused("\xff\xfe{", "UTF-8");
    assert_refused("{\n\"caf\xe9\": 1}", "f:2:5: not UTF-8");
    assert_refused("", "f is empty");
    assert_refused("{\"rounds\": \"\\\\u0000 \\u0000\"}", "f:1:21: a text cannot hold a NUL");
    assert_refused("{\"round\": 1}", "did you mean 'rounds'");
    assert_refused("{\"rounds\": 1, \"rounds\": 2}", "twice");
    const char marked[] = "\xef\xbb\xbf{\"a\": 1}\r\n";
    g_autoptr(cJSON) value = json_parse(marked, strlen(marked), "f", NULL);
    assert_near(json_get_number(value, "a"), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_name_is_suggested_only_if_near),
        cmocka_unit_test(a_number_is_all_of_its_text_but_for_a_unit),
        cmocka_unit_test(any_bytes_give_valid_json),
        cmocka_unit_test(figures_keep_six_digits_and_unknown_is_null),
        cmocka_unit_test(faults_in_json_are_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
