/* Turns an ended launch into its result, and stores that. */
#include "launch/result.h"

#include "base/clock.h"
#include "launch/graphs.h"
#include "launch/inner.h"
#include "launch/plan.h"
#include "launch/thread_report.h"
#include "launch/timeline.h"
#include "proc/machine.h"
#include "report/report.h"
#include "store/store.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

enum { SCHEMA = 1 };
/* Counters that saw less of the CPU than this do not speak for the tree. */
static const double COUNTED_SHARE = 0.97;

/* clang-format off */
static const char *const MEASURED_KEYS[] = {
    "schema", "dir", "wl", "label", "kind", "bin", "command", "host", "arch", "pid", "t_launch",
    "machine", "settle", "settings", "ok", "err", "exit", "stopped", "signal", "wall_s", "cpu_s", "ops",
    "first", "unit", "cpu", "cpu_ci", "cpu60", "cpu_win_spread", "warmup", "warmup_cpu", "settled",
    "settled_from", "settled_cpu_s", "settled_ops", "settled_spans", "ttfp", "tti", "cpu_to_idle",
    "never_idle", "compile_cpu_s", "gc_cpu_s", "rss", "rss_peak", "other_cores", "other_p90",
    "windows", "series", "counters", "launch_counters", "threads", "single_threads", "functions",
    "profile", "self", "warnings", "runtime", "runtimes", "runtime_switches", "tiers", "tiers_of",
    "never_optimised", NULL,
};
/* clang-format on */

bool result_is_measured_key(const char *key)
{
    return g_strv_contains(MEASURED_KEYS, key);
}

char *result_to_short_line(const cJSON *result)
{
    static const char *const long_lists[] = {"series", "windows", "single_threads", NULL};
    g_autoptr(cJSON) line = cJSON_CreateObject();
    cJSON *member;
    cJSON_ArrayForEach (member, result) {
        if (!g_strv_contains(long_lists, member->string))
            cJSON_AddItemReferenceToObject(line, member->string, member);
    }
    return json_to_line(line);
}

static void describe_identity(const Launch *launch, cJSON *result)
{
    const LaunchPlan *plan = &launch->plan;
    json_set_number(result, "schema", SCHEMA, 0);
    json_set_text(result, "wl", plan->wl);
    json_set_text(result, "label", plan->label);
    json_set_text(result, "kind", plan->rules.jit ? "jit" : "native");
    /* Their values come last, but they read best here. */
    json_set_bool(result, "ok", false);
    json_set_text(result, "err", NULL);
    json_set_text(result, "unit", plan->unit);
}

static void describe_run(const Launch *launch, cJSON *result)
{
    const Tick *last = &g_array_index(launch->ticks, Tick, launch->ticks->len - 1);
    json_set_number(result, "ops", launch->ops > 0 ? launch->ops : NAN, 6);
    json_set_number(result, "first", launch->first, 4);
    json_set_number(result, "wall_s", last->t, 4);
    json_set_number(result, "cpu_s", last->cpu_s, 6);
    json_set_number(result, "compile_cpu_s", launch->plan.rules.jit ? last->compile_cpu_s : NAN, 6);
    json_set_number(result, "exit", launch->exited ? (double)launch->exit : NAN, 0);
    json_set_bool(result, "stopped", launch->stopped);
    json_set_number(result, "signal", launch->signal ? (double)launch->signal : NAN, 0);

    g_autoptr(GArray) settled = launch_settled_spans(launch);
    cJSON *spans = json_set(result, "settled_spans", cJSON_CreateArray());
    for (guint i = 0; i < settled->len; i++) {
        cJSON *pair = cJSON_CreateArray();
        cJSON_AddItemToArray(pair, json_new_number(g_array_index(settled, Span, i).t0, 4));
        cJSON_AddItemToArray(pair, json_new_number(g_array_index(settled, Span, i).t1, 4));
        cJSON_AddItemToArray(spans, pair);
    }
}

static void describe_settings(const Launch *launch, cJSON *result)
{
    double settle_s = launch->inner->settle_s;
    const LaunchOptions *options = launch->options;
    bool sampling = launch->inner->sampling;
    json_set(result, "settle",
             isnan(settle_s) ? json_new_text("auto") : cJSON_CreateNumber(settle_s));
    cJSON *settings = json_set(result, "settings", cJSON_CreateObject());
    json_set_text(settings, "op", launch->plan.op);
    json_set_figure(settings, "window", launch->plan.window_s);
    json_set_text(settings, "event", sampling ? launch->inner->event.name : NULL);
    json_set_number(settings, "frequency",
                    sampling && launch_frequency(launch) ? (double)launch_frequency(launch) : NAN,
                    0);
    json_set_number(settings, "period", sampling ? options->period : NAN, 0);
    json_set_text(settings, "call_graph",
                  !sampling                      ? NULL
                  : options->frame_pointers_only ? "fp"
                                                 : "dwarf");
}

static void describe_origin(const Launch *launch, cJSON *result)
{
    const char *program = launch->inner->program;
    char **command = launch->plan.command;
    json_set_text(result, "dir", launch->dir);
    json_set_text(result, "bin", program ? program : command[0]);
    json_set(result, "command", json_new_texts(command, g_strv_length(command)));
    json_set_number(result, "pid", launch->pid, 0);
    g_autofree char *time = g_date_time_format(launch->inner->started_at, "%Y-%m-%dT%H:%M:%S");
    json_set_text(result, "t_launch", time);

    struct utsname system = {0};
    uname(&system);
    json_set_text(result, "host", system.nodename);
    json_set_text(result, "arch", system.machine);
    cJSON *machine = json_set(result, "machine", cJSON_CreateObject());
    g_autofree char *model = machine_read_cpu_model();
    json_set_text(machine, "cpu", model);
    json_set_number(machine, "cpus", g_get_num_processors(), 0);
    json_set_text(machine, "kernel", system.release);
}

static void add_meta(const Launch *launch, cJSON *result)
{
    const GPtrArray *pairs = launch->options->meta;
    g_autoptr(GHashTable) added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pairs->len; i++) {
        g_auto(GStrv) pair = g_strsplit(pairs->pdata[i], "=", 2);
        if (json_get(result, pair[0]) && !g_hash_table_contains(added, pair[0])) {
            warnings_add(launch->warnings,
                         "--meta %s was left out, as it would overwrite a key "
                         "that this launch measured; choose another name.",
                         pair[0]);
            continue;
        }
        json_set_text(result, pair[0], pair[1]);
        g_hash_table_add(added, g_strdup(pair[0]));
    }
}

cJSON *launch_describe_start(const Launch *launch)
{
    cJSON *result = cJSON_CreateObject();
    describe_identity(launch, result);
    describe_settings(launch, result);
    describe_origin(launch, result);
    add_meta(launch, result);
    return result;
}

static bool ended_badly(const Launch *launch)
{
    return launch->exited && !launch->inner->stopped_command && launch->exit != 0;
}

/* Why the launch failed, or NULL. */
static char *find_cause(const Launch *launch)
{
    if (launch->failure)
        return g_strdup(launch->failure);
    if (launch->signal)
        return g_strdup_printf("cut short by signal %d (%s) to simmer", launch->signal,
                               g_strsignal(launch->signal));
    g_autofree char *ending = NULL;
    if (ended_badly(launch))
        ending = launch->exit > 0 ? g_strdup_printf("exited with status %d", launch->exit)
                                  : g_strdup_printf("killed by signal %d (%s)", -launch->exit,
                                                    g_strsignal(-launch->exit));
    if (launch->plan.must_settle && launch->score.settled_count == 0)
        return g_strconcat("no settled window", ending ? ": " : NULL, ending, NULL);
    return g_steal_pointer(&ending);
}

static void describe_outcome(const Launch *launch, cJSON *result)
{
    g_autofree char *cause = find_cause(launch), *tail = log_tail(launch->inner->log);
    g_autofree char *message =
        cause ? g_strconcat(cause, *tail ? "; the log ends:\n" : "", tail, NULL) : NULL;
    json_set_bool(result, "ok", !cause);
    json_set_text(result, "err", message);

    cJSON *self = json_set(result, "self", cJSON_CreateObject());
    double cpu_s = (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) * 1e-9;
    json_set_number(self, "cpu_s", cpu_s + launch->inner->keeper_cpu_s, 4);
    json_set_number(self, "rss", machine_read_own_peak_rss(), 1);
    json_set(result, "warnings",
             json_new_texts((char **)launch->warnings->pdata, launch->warnings->len));
}

static void choose_unit(Launch *launch)
{
    LaunchPlan *plan = &launch->plan;
    bool has_ops = pacer_counts_ops(launch->inner->pacer) || plan->own_windows;
    if (plan->unit && launch->options->unit && !has_ops) {
        warnings_add(launch->warnings,
                     "No ops were counted, so the cost is per second, not per "
                     "%s; give --op, or have the program print 'simmer: ops N'.",
                     plan->unit);
        g_clear_pointer(&plan->unit, g_free);
    }
    if (!plan->unit)
        plan->unit = g_strdup(has_ops ? "op" : "s");
}

/* Readings ten times a second miss a brief peak, and all of a brief launch. */
static void allow_for_missed_rss(Launch *launch)
{
    Score *score = &launch->score;
    score->rss_peak = fmax(score->rss_peak, launch->inner->largest_rss_mib);
    if (launch_read_edge(launch).t <= SCORE_RECENT_RSS_S)
        score->rss = score->rss_peak;
    if (score->rss_peak == 0)
        score->rss = score->rss_peak = NAN;
}

static void check_for_escapes(Launch *launch)
{
    const Meter *meter = launch->inner->meter;
    const ThreadName *escaped = meter->threads->escaped;
    double counted_s = meter->totalled[COLUMN_COUNTERS + COUNTER_TASK_CLOCK] * 1e-9;
    if (!escaped || counted_s >= COUNTED_SHARE * launch_read_edge(launch).cpu_s)
        return;
    counters_disown(launch->inner->counters);
    warnings_add(launch->warnings,
                 "The kernel hid %s from perf events, as it gains privileges or cannot be read, so "
                 "there are no counters and its CPU is [unsampled], though the scoreboard's "
                 "figures hold; run simmer as root, without sudo in the command.",
                 escaped->text);
}

cJSON *launch_finish(Launch *launch)
{
    struct LaunchInner *inner = launch->inner;
    if (inner->sampling)
        launch->profile = sampler_name(launch->sampler, &inner->sampled);
    CALL_PARTS(launch, named);
    check_for_escapes(launch);
    choose_unit(launch);
    ScoreInput input = launch_score_input(launch);
    launch->score = score_launch(&input);
    allow_for_missed_rss(launch);
    pacer_warn(inner->pacer, launch->warnings);
    /* A launch that broke off needs no advice on how to settle. */
    if (launch->score.settled_count > 0 || !(launch->failure || ended_badly(launch)))
        score_warn(&launch->score, &input, launch->warnings);
    counters_warn(inner->counters, launch->warnings);

    cJSON *result = cJSON_CreateObject();
    describe_identity(launch, result);
    score_describe(&launch->score, &input, result);
    describe_run(launch, result);
    thread_report_describe(launch, result);
    json_set(result, "profile", cJSON_CreateNull());
    json_set(result, "functions", cJSON_CreateArray());
    if (launch->profile)
        graphs_write_all(launch, result);
    timeline_write(launch);
    describe_settings(launch, result);
    describe_origin(launch, result);
    CALL_PARTS(launch, describe, result);
    add_meta(launch, result);
    describe_outcome(launch, result);
    return result;
}

bool launch_store(const LaunchOptions *options, const cJSON *result, Warnings *warnings,
                  GError **error)
{
    g_autofree char *reports = plan_reports_path(options);
    g_autoptr(GError) first = NULL;
    if (store_add(reports, result, &first)) {
        report_write_launch(reports, result, &first);
        if (!options->no_index)
            report_write_index(reports, warnings, first ? NULL : &first);
    }
    if (options->out)
        store_append(options->out, result, first ? NULL : &first);
    if (!first)
        return true;
    g_propagate_error(error, g_steal_pointer(&first));
    return false;
}
