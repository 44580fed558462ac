/* simmer suite: workloads × variants × rounds. */
#include "cli/batch.h"
#include "cli/command.h"
#include "cli/launch_options.h"
#include "run/suite/file.h"

#include <stdio.h>

/* clang-format off */
static const GOptionEntry OPTIONS[] = {
    {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &batch_flags.rounds, "Launch everything this many times, or until the variants' verdict is known", "N|auto"},
    VERDICT_RULE_OPTIONS,
    BATCH_GATE_OPTIONS,
    BATCH_OPTIONS,
    {NULL},
};
/* clang-format on */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static Suite *load(char **arguments, G_GNUC_UNUSED RemoteShare *share, GError **error)
{
    const char *path = arguments[0];
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *text = g_malloc(SUITE_LARGEST_FILE + 1);
    size_t length = file ? fread(text, 1, SUITE_LARGEST_FILE + 1, file) : 0;
    if (!file || ferror(file))
        error_set_errno(error, "cannot read %s", path);
    else if (length > SUITE_LARGEST_FILE)
        error_set(error, "%s is over %d MiB; split it", path, SUITE_LARGEST_FILE >> 20);
    else
        return suite_parse(text, length, path, cli_launch_options(), error);
    return NULL;
}

static int run(int count, char **arguments)
{
    if (count != 1)
        return cli_fail_usage("give one suite file, as in 'simmer suite benchmarks.json'");
    return batch_main(load, arguments);
}

const Command command_suite = {
    .name = "suite",
    .arguments = "[OPTIONS] FILE.json",
    .summary = "Run workloads in several variants and rounds, here or on other hosts",
    .example = "simmer suite --rounds 6 benchmarks.json",
    .options = OPTIONS,
    .unlisted = (const char *const[]){"label", NULL},
    .takes_launch_options = true,
    .run = run,
};
