#include "cli/batch.h"

#include "base/interrupt.h"
#include "base/number.h"
#include "cli/command.h"
#include "cli/launch_options.h"
#include "compare/basis.h"
#include "launch/result.h"
#include "report/format.h"
#include "suite/preflight.h"
#include "suite/resume.h"
#include "suite/run.h"

#include <math.h>
#include <string.h>

enum { MOST_SHARDS = 10000 };

BatchFlags batch_flags;
static bool stdout_failed;

/* The flags as values. One that was not given is 0 or NaN. */
typedef struct {
    unsigned rounds;
    Shard shard;
    QuietRule quiet;
} Settings;

static bool parse_count(const char *text, unsigned most, unsigned *count)
{
    guint64 number = 0;
    bool valid = text && g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL);
    *count = number;
    return valid;
}

static bool parse_shard(const char *text, Shard *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (parts[0] && parse_count(parts[1], MOST_SHARDS, &shard->count) &&
        parse_count(parts[0], shard->count, &shard->index))
        return true;
    return error_set_usage(error, "--shard: expected I/N with I from 1 to N (%d at most), not '%s'",
                           MOST_SHARDS, text);
}

static bool parse_amount(const char *flag, const char *text, double *amount, GError **error)
{
    *amount = number_parse(text, "");
    return !text || *amount >= 0 ||
           error_set_usage(error, "--%s: expected a number, 0 or more, not '%s'", flag, text);
}

static bool parse_flags(Settings *settings, GError **error)
{
    const BatchFlags *flags = &batch_flags;
    if (cli_launch_options()->label)
        return error_set_usage(error, "--label names one launch; these are named by workload");
    if (flags->rounds && !parse_count(flags->rounds, SUITE_MOST_ROUNDS, &settings->rounds))
        return error_set_usage(error, "--rounds: expected a whole number from 1 to %d, not '%s'",
                               SUITE_MOST_ROUNDS, flags->rounds);
    return (!flags->shard || parse_shard(flags->shard, &settings->shard, error)) &&
           parse_amount("quiet-wait", flags->quiet_wait, &settings->quiet.wait_s, error) &&
           parse_amount("quiet-cores", flags->quiet_cores, &settings->quiet.cores, error) &&
           parse_amount("quiet-span", flags->quiet_span, &settings->quiet.span_s, error);
}

static void override(double *value, double given)
{
    *value = isnan(given) ? *value : given;
}

static void apply_settings(Suite *suite, const Settings *settings)
{
    for (guint i = 0; settings->rounds && i < suite->entries->len; i++)
        ((SuiteEntry *)suite->entries->pdata[i])->rounds = settings->rounds;
    override(&suite->quiet.wait_s, settings->quiet.wait_s);
    override(&suite->quiet.cores, settings->quiet.cores);
    override(&suite->quiet.span_s, settings->quiet.span_s);
}

static Text tell_time_left(double seconds)
{
    Text text = {""};
    if (seconds >= 100 * 60)
        g_snprintf(text.text, sizeof text.text, " (about %.1f h left)", seconds / 3600);
    else if (seconds >= 100)
        g_snprintf(text.text, sizeof text.text, " (about %.0f min left)", seconds / 60);
    else if (seconds > 0)
        g_snprintf(text.text, sizeof text.text, " (about %.0f s left)", ceil(seconds));
    return text;
}

static void on_waiting(const char *host, QuietRule rule)
{
    cli_say("waiting up to %g s for %s to have under %g busy cores", rule.wait_s,
            host ?: "this machine", rule.cores);
}

static void on_starting(const SuiteProgress *progress)
{
    g_autofree char *line = g_strdup_printf("[%u/%u] %s ...%s", progress->number, progress->count,
                                            progress->label, tell_time_left(progress->left_s).text);
    cli_show_progress(line);
}

static void on_warning(const char *text)
{
    g_autoptr(Warnings) warnings = warnings_new();
    warnings_add(warnings, "%s", text);
    cli_warn(warnings);
}

/* Most of a launch's warnings would come again with every round, with only their figures changed.
 * Each result keeps its own. */
static void warn_once(const char *text)
{
    static GHashTable *told;
    if (!told)
        told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) words = g_strsplit_set(text, "0123456789", -1);
    if (g_hash_table_add(told, g_strjoinv("", words)))
        on_warning(text);
}

static char *tell_result(const cJSON *result)
{
    double cpu = basis_cost(BASIS_SETTLED, result);
    if (!json_get_bool(result, "ok"))
        return g_strdup_printf("FAILED: %s", json_get_text(result, "err") ?: "");
    if (isnan(cpu))
        return g_strdup_printf("%s of CPU in all",
                               format_cost(1000 * json_get_number(result, "cpu_s")).text);
    return g_strdup_printf("%s/%s", format_cost(cpu).text, json_get_text(result, "unit") ?: "op");
}

static void on_ended(const SuiteProgress *progress, const cJSON *result)
{
    g_autofree char *line = result_to_short_line(result);
    stdout_failed = stdout_failed || cli_print(line, strlen(line)) != EXIT_DONE;
    g_autofree char *told = tell_result(result);
    bool ok = json_get_bool(result, "ok");
    cli_say("[%u/%u] %s: %s%s", progress->number, progress->count,
            json_get_text(result, "label") ?: progress->label, told,
            tell_time_left(ok ? progress->left_s : NAN).text);
    const cJSON *warning;
    cJSON_ArrayForEach (warning, json_get(result, "warnings"))
        warn_once(cJSON_GetStringValue(warning) ?: "");
}

static void on_line(const char *text, G_GNUC_UNUSED size_t length, G_GNUC_UNUSED void *unused)
{
    cli_say("%s", text);
}

static bool resume(Schedule *schedule, const Suite *suite, GError **error)
{
    g_autoptr(Warnings) warnings = warnings_new();
    bool resumed = resume_schedule(schedule, suite, warnings, error);
    cli_warn(warnings);
    return resumed;
}

static int list_launches(const Schedule *schedule)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < schedule->steps->len; i++) {
        g_autofree char *label = step_label(&g_array_index(schedule->steps, Step, i), NULL);
        g_string_append_printf(text, "%s\n", label);
    }
    return cli_print(text->str, text->len);
}

static int conclude(const Suite *suite, const SuiteOutcome *outcome)
{
    cli_say("%u of %u launches ran, and %u failed", outcome->ran, outcome->ran + outcome->left,
            outcome->failed);
    if (outcome->left > 0)
        cli_say("interrupted: add --resume to run the other %u", outcome->left);
    g_autoptr(GPtrArray) folders = suite_list_reports(suite);
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *index = g_build_filename(folders->pdata[i], "index.html", NULL);
        if (g_file_test(index, G_FILE_TEST_EXISTS))
            cli_say("report: %s", index);
    }
    if (outcome->signal)
        return EXIT_SIGNAL + outcome->signal;
    return outcome->failed > 0 || stdout_failed ? EXIT_FAILED : EXIT_DONE;
}

int batch_main(BatchLoader *load, char **arguments)
{
    static const SuiteWatcher WATCHER = {on_waiting, on_starting, on_ended, on_warning, on_line};
    g_autoptr(GError) error = NULL;
    Settings settings = {0};
    if (!parse_flags(&settings, &error))
        return cli_fail(error);
    g_autoptr(RemoteShare) share = remote_share_new();
    g_autoptr(Suite) suite = load(arguments, share, &error);
    if (!suite)
        return interrupt_first() ? EXIT_SIGNAL + interrupt_first() : cli_fail(error);
    apply_settings(suite, &settings);

    g_autoptr(Schedule) schedule = schedule_new(suite, settings.shard, &error);
    if (!schedule || (batch_flags.resume && !resume(schedule, suite, &error)) ||
        !preflight_check(schedule, &error))
        return cli_fail(error);
    if (batch_flags.list)
        return list_launches(schedule);
    if (batch_flags.resume)
        cli_say("resuming: %u launches are stored, and %u are left", schedule->done,
                schedule->steps->len);
    SuiteOutcome outcome;
    if (!suite_run(suite, schedule, share, &WATCHER, &outcome, &error))
        return cli_fail(error);
    return conclude(suite, &outcome);
}
