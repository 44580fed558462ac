/* simmer versus: rounds of two commands, until it is known whether the second is slower. */
#include "run/suite/versus.h"
#include "cli/batch.h"
#include "cli/batch_progress.h"
#include "cli/batch_results.h"
#include "cli/command.h"
#include "cli/launch_options.h"

static char *names[SIDES];

/* clang-format off */
static const GOptionEntry OPTIONS[] = {
    VERDICT_RULE_OPTIONS,
    {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &batch_flags.rounds, "Run this many rounds (default: auto, until decided)", "N|auto"},
    BATCH_GATE_OPTIONS,
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &names[SIDE_BASE], "What to call the first side (default: base)", "NAME"},
    {"new", 0, 0, G_OPTION_ARG_FILENAME, &names[SIDE_NEW], "What to call the second side (default: new)", "NAME"},
    VERDICT_OUTPUT_OPTIONS,
    {NULL},
};
/* clang-format on */

static int compare_own_launches(const Suite *suite, const char *id)
{
    const char *reports = suite_reports(cli_launch_options());
    g_autoptr(GError) error = NULL;
    g_autoptr(Warnings) warnings = warnings_new();
    unsigned stored = 0;
    g_autoptr(Results) own = batch_results_read(reports, id, &stored, warnings, &error);
    if (!own)
        return cli_fail_usage("%s", error->message);
    g_autoptr(Groups) groups = groups_new(own);
    Source source = {reports, groups, .stored = stored};
    CompareRules rules = {suite_threshold(suite), suite_metric(suite), .failures_count = true};
    return verdict_report((Source[]){source, source}, rules, reports, warnings);
}

static int run(int count, char **lines)
{
    if (count != SIDES)
        return cli_fail_usage("give two commands, each in quotes, as in: simmer versus './old "
                              "input' './new input'");
    const char *variants[SIDES] = {names[SIDE_BASE] ?: "base", names[SIDE_NEW] ?: "new"};
    if (!*variants[SIDE_BASE] || !*variants[SIDE_NEW] ||
        g_str_equal(variants[SIDE_BASE], variants[SIDE_NEW]))
        return cli_fail_usage("--base and --new must be two different names");
    g_autoptr(GError) error = NULL;
    g_autoptr(RemoteShare) share = remote_share_new();
    g_autoptr(Suite) suite =
        versus_to_suite((const char *const *)lines, variants, cli_launch_options(), &error);
    g_autoptr(Schedule) schedule = suite ? batch_plan(suite, &error) : NULL;
    SuiteOutcome outcome;
    cli_warn_of_unread_input(NULL);
    /* Status 1 would read as a regression. */
    if (!schedule || !suite_run(suite, schedule, share, &VERSUS_PROGRESS, &outcome, &error))
        return cli_fail_usage("%s", error->message);
    if (!outcome.signal)
        return compare_own_launches(suite, schedule->id);
    cli_say("interrupted after %u launches, which are stored in %s", outcome.ran,
            suite_reports(cli_launch_options()));
    if (outcome.ran >= SIDES)
        compare_own_launches(suite, schedule->id);
    return EXIT_SIGNAL + outcome.signal;
}

const Command command_versus = {
    .name = "versus",
    .arguments = "[OPTIONS] 'BASE COMMAND' 'NEW COMMAND'",
    .summary =
        "Run two commands in rounds until it is known whether the second is slower, and where",
    .example = "simmer versus --together --threshold 2 './old big.txt' './new big.txt'",
    .options = OPTIONS,
    .unlisted = (const char *const[]){"pid", "wl", NULL},
    .takes_launch_options = true,
    .warns_last = true,
    .run = run,
};
