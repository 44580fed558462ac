/* simmer bench: one launch and flamegraph for each Google Benchmark case. */
#include "cli/batch.h"
#include "cli/command.h"
#include "cli/launch_options.h"
#include "run/suite/cases.h"

#include <math.h>

static char *min_time, *filter, **binary_arguments;

/* clang-format off */
static const GOptionEntry OPTIONS[] = {
    {"min-time", 0, 0, G_OPTION_ARG_FILENAME, &min_time, "The least length of a case's timed run (default: the library's 0.5)", "S"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &filter, "Only the cases that match, or with a leading '-' the others", "RE"},
    {"arg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &binary_arguments, "Pass this argument to each binary", "ARG"},
    {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &batch_flags.rounds, "Launch each case this many times", "N"},
    BATCH_OPTIONS,
    {NULL},
};
/* clang-format on */

static Suite *load(char **binaries, RemoteShare *share, GError **error)
{
    CaseQuery query = {(const char *const *)binaries, (const char *const *)binary_arguments, filter,
                       cli_launch_options()};
    remote_share_connect(share, query.options);
    g_autoptr(Warnings) warnings = warnings_new();
    Suite *suite = cases_to_suite(&query, warnings, error);
    cli_warn(warnings);
    return suite;
}

static int run(int count, char **binaries)
{
    LaunchOptions *options = cli_launch_options();
    g_autoptr(GError) error = NULL;
    if (count == 0)
        return cli_fail_usage("give one or more Google Benchmark binaries");
    for (int i = 0; i < count; i++) {
        if (*binaries[i] == '-')
            return cli_fail_usage("to pass '%s' to the binaries, write --arg=%s", binaries[i],
                                  binaries[i]);
    }
    if (options->wl || !isnan(options->pid) || options->op || options->driver ||
        !isnan(options->windows) || !isnan(options->settle_s))
        return cli_fail_usage("a case's timed run is its settled span, so --wl, --pid, --op, "
                              "--driver, --windows and --settle do not apply");
    if (min_time && !launch_options_set(options, "bench-min-time", min_time, &error))
        return cli_fail_usage("--min-time: %s", error->message);
    return batch_main(load, binaries);
}

const Command command_bench = {
    .name = "bench",
    .arguments = "[OPTIONS] BINARY...",
    .summary = "Give each case of Google Benchmark binaries a launch and a flamegraph",
    .example = "simmer bench --min-time 2 --filter '^BM_Parse' build/parser_bench",
    .options = OPTIONS,
    .unlisted =
        (const char *const[]){"label", "op", "settle", "windows", "pid", "driver", "wl", NULL},
    .takes_launch_options = true,
    .run = run,
};
