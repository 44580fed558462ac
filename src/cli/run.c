/* simmer run: one measured launch. */
#include "record/launch/run.h"
#include "analyse/launch/analysis.h"
#include "base/format.h"
#include "base/interrupt.h"
#include "cli/command.h"
#include "cli/launch_options.h"
#include "cli/result_line.h"
#include "cli/summary.h"
#include "record/features/features.h"
#include "record/launch/finish.h"
#include "record/launch/input.h"
#include "run/publish/publish.h"
#include "run/remote/client/remote.h"

#include <math.h>

static const GOptionEntry OPTIONS[] = {RESULT_LINE_OPTION, {NULL}};

/* A launch of a suite leaves the talking to the suite. */
static bool wants_progress(const LaunchOptions *options)
{
    return cli_is_terminal() && !options->no_index;
}

static void show_line(G_GNUC_UNUSED Feature *feature, G_GNUC_UNUSED Launch *launch,
                      const char *text, size_t length)
{
    cli_show_output(text, length);
}

static void show_progress(G_GNUC_UNUSED Feature *feature, Launch *launch)
{
    size_t count;
    const Window *windows = recording_windows(launch->recording, &count);
    const Score *score = launch_score(launch);
    bool settled = score->settled_count > 0 && count > 0;
    const char *state = !launch_is_running(launch) ? "stopping" : settled ? "settled" : "warming";
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s  %.1f s  %s", launch->plan.label, launch_now(launch), state);
    if (count > 0)
        g_string_append_printf(
            line, "  %s per %s",
            format_cost(settled ? score->cpu : window_cost(&windows[count - 1])).text,
            recording_unit(launch->recording));
    cli_show_progress(line->str);
}

static Result *launch_here(const LaunchOptions *options, int *signal_number, GError **error)
{
    g_autoptr(Launch) launch = features_plan_launch(options, error);
    if (!launch)
        return NULL;
    static Feature console;
    console.line = options->show_output ? show_line : NULL;
    if (wants_progress(options)) {
        console.tick = show_progress;
        launch_follow_score(launch);
    }
    launch_add_feature(launch, &console);
    if (!launch_run(launch, error))
        return NULL;
    g_autoptr(Recording) recording = launch_finish(g_steal_pointer(&launch));
    *signal_number = recording->ending.signal;
    g_autoptr(Warnings) warnings = warnings_new();
    Result *result = publish_recording(recording, options, true, warnings, error);
    cli_warn(warnings);
    return result;
}

static void show_remote_line(const char *text, size_t length, G_GNUC_UNUSED void *unused)
{
    cli_show_output(text, length);
}

static void show_remote_progress(const Recording *so_far, void *host)
{
    Score score = analyse_score_so_far(so_far);
    double t = recording_last_tick(so_far).t;
    g_autofree char *line = score.settled_count
                                ? g_strdup_printf("%s  %.1f s  settled  %s", (const char *)host, t,
                                                  format_cost(score.cpu).text)
                                : g_strdup_printf("%s  %.1f s  warming", (const char *)host, t);
    cli_show_progress(line);
}

static Result *launch_there(const LaunchOptions *options, int *signal_number, GError **error)
{
    RemoteWatcher watcher = {wants_progress(options) ? show_remote_progress : NULL,
                             options->show_output ? show_remote_line : NULL, options->host};
    if (!launch_options_check(options, error))
        return NULL;
    Result *result = remote_launch(options, &watcher, error);
    *signal_number = interrupt_first();
    return result;
}

/* A result may come with an error: it was measured, but could not be stored. */
static int launch_and_print(char **command, bool *printed)
{
    LaunchOptions *options = cli_launch_options();
    options->command = *command ? g_strdupv(command) : NULL;
    int signal_number = 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result =
        (options->host ? launch_there : launch_here)(options, &signal_number, &error);
    if (!result)
        return cli_fail(error);

    g_autofree char *reports = plan_reports_path(options);
    *printed = result_line_print(result);
    if (!options->no_index)
        summary_print(result, reports);
    if (isnan(options->pid) && !launch_input_is_inherited(options))
        cli_warn_of_unread_input(NULL);
    if (error)
        cli_fail(error);
    if (signal_number)
        return EXIT_SIGNAL + signal_number;
    return *printed && !error && result->ok ? EXIT_DONE : EXIT_FAILED;
}

static int run(G_GNUC_UNUSED int count, char **arguments)
{
    bool printed = false;
    return launch_and_print(arguments, &printed);
}

static int run_as_drop_in(G_GNUC_UNUSED int count, char **arguments)
{
    if (!cli_launch_options()->wl)
        return cli_fail_usage("give a command first, as in 'simmer run'; only --wl needs none");
    /* sb.py prints its line wherever stdout leads. */
    result_line_forced = true;
    bool printed = false;
    int status = launch_and_print(arguments, &printed);
    return printed && status == EXIT_FAILED ? EXIT_DONE : status;
}

const Command command_run = {
    .name = "run",
    .arguments = "[OPTIONS] -- COMMAND [ARG...]",
    .summary =
        "Launch a program, and say what its work costs once it is warm, and where the CPU goes",
    .example = "simmer run --op '^frame' -- ./game --demo",
    .options = OPTIONS,
    .takes_launch_options = true,
    .takes_command = true,
    .warns_last = true,
    .run = run,
};

const Command command_drop_in = {
    .name = "run",
    .arguments = "--wl FAMILY:NAME [OPTIONS]",
    .summary = "Launch a defined workload, and exit 0 whenever a line was printed",
    .example = "simmer --wl rw:sort --kind native --bin ./rwbench --src . --home /tmp/h --label a",
    .options = OPTIONS,
    .takes_launch_options = true,
    .warns_last = true,
    .run = run_as_drop_in,
};
