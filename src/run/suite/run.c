#include "run/suite/run.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "data/result/json.h"
#include "present/report/report.h"
#include "present/store/shards.h"
#include "present/store/store.h"
#include "run/suite/child.h"
#include "run/suite/fairness.h"
#include "run/suite/gate.h"
#include "run/suite/homes.h"
#include "run/suite/quiet.h"
#include "run/suite/scenario.h"
#include "run/suite/together.h"

#include <math.h>
#include <unistd.h>

/* How long an entry's launches take, and what each can leave the next to skip. */
typedef struct {
    double last_s; /* 0 until one has been timed */
    unsigned left;
    double most_cpu_s;  /* 0 until one has been ok */
    const char *commit; /* interned */
} Timing;

typedef struct {
    const Suite *suite;
    const Schedule *schedule;
    const SuiteWatcher *watcher;
    SuiteOutcome *outcome;
    Homes *homes;
    RemoteShare *share;
    Timing *timings; /* one for each entry */
    Gate *gate;
} Runner;

static void add_meta(LaunchOptions *options, const char *key, const char *value)
{
    g_autofree char *pair = g_strconcat(key, "=", value, NULL);
    if (value)
        launch_options_set(options, "meta", pair, NULL);
}

static void add_number(LaunchOptions *options, const char *name, const char *prefix, double value)
{
    g_autofree char *text = g_strdup_printf("%s%.15g", prefix, value);
    if (!isnan(value))
        launch_options_set(options, name, text, NULL);
}

/* With these, `simmer compare` gives the verdict that the suite went by. */
static void add_gate_keys(LaunchOptions *options, const Suite *suite, const SuiteEntry *entry)
{
    g_autofree char *key = g_strconcat(RESULT_KEY(suite.gate_threshold), "=", NULL);
    add_number(options, "meta", key,
               entry->until_decided ? suite_threshold(suite) : suite->threshold);
    add_meta(options, RESULT_KEY(suite.gate_rounds), entry->until_decided ? "auto" : NULL);
    add_meta(options, RESULT_KEY(suite.gate_metric), METRIC_NAMES[suite->metric]);
}

/* Where a failure ends the rounds, a warm-up that fails is kept to show why. */
static bool keeps_failure(const Runner *runner, const Step *step)
{
    return step->round > 0 ||
           (gate_is_strict(runner->gate, step) && !suite_role(step->entry, 0)->name);
}

/* Adds to `options` those of the role, and what ties its result to the suite. */
static void add_role_options(LaunchOptions *options, const Runner *runner, const Step *step,
                             const SuiteRole *role, const char *mode)
{
    g_autofree char *label = step_label(step, role->name);
    g_autofree char *wl = suite_role_wl(step->entry, role);
    g_autofree char *round = g_strdup_printf("%u", step->round);
    g_autofree char *shard =
        g_strdup_printf("%u/%u", runner->schedule->shard.index, runner->schedule->shard.count);
    suite_apply_options(options, role->options);
    launch_options_set(options, "reports", suite_reports(role->options), NULL);
    launch_options_set(options, "label", label, NULL);
    launch_options_set(options, "pair-as", wl, NULL);
    launch_options_set(options, "no-index", NULL, NULL);
    add_meta(options, RESULT_KEY(suite.id), runner->schedule->id);
    add_meta(options, RESULT_KEY(suite.variant), step->entry->variant);
    add_meta(options, RESULT_KEY(suite.base), runner->suite->base);
    add_meta(options, RESULT_KEY(suite.run), round);
    add_meta(options, RESULT_KEY(suite.mode), mode);
    add_meta(options, RESULT_KEY(suite.shard), runner->schedule->shard.count ? shard : NULL);
    add_gate_keys(options, runner->suite, step->entry);
    fairness_apply(step, options);
    if (step->round == 0)
        launch_options_set(options, "discard", keeps_failure(runner, step) ? "if-ok" : "always",
                           NULL);
}

static void prepare_machines(Runner *runner)
{
    QuietRule rule = quiet_complete(runner->suite->quiet);
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Warnings) warnings = warnings_new();
    for (guint i = 0; rule.wait_s > 0 && i < runner->schedule->steps->len; i++) {
        const SuiteEntry *entry = g_array_index(runner->schedule->steps, Step, i).entry;
        for (guint role = 0; role < entry->roles->len && !interrupt_first(); role++) {
            const LaunchOptions *options = suite_role(entry, role)->options;
            if (!g_hash_table_add(hosts, options->host ?: "") ||
                (options->host && !remote_share_connect(runner->share, options)))
                continue;
            runner->watcher->waiting(options->host, rule);
            quiet_wait(rule, options, warnings);
        }
    }
    fairness_begin(runner->schedule, warnings);
    runner->watcher->warn(warnings);
}

/* An entry that has not run yet is taken to be as slow as the mean of those that have. */
static double estimate_time_left(const Runner *runner)
{
    double left_s = 0, sum_s = 0, timed = 0, untimed_left = 0;
    for (guint i = 0; i < runner->suite->entries->len; i++) {
        Timing timing = runner->timings[i];
        left_s += timing.last_s * timing.left;
        sum_s += timing.last_s;
        timed += timing.last_s > 0;
        untimed_left += timing.last_s > 0 ? 0 : timing.left;
    }
    return timed > 0 && !runner->outcome->is_open_ended ? left_s + untimed_left * sum_s / timed
                                                        : NAN;
}

/* The options of one role of a step, or NULL. `sharers` sides run at once. */
static LaunchOptions *make_options(Runner *runner, const Step *step, const SuiteRole *role,
                                   unsigned sharers, GError **error)
{
    remote_share_connect(runner->share, role->options);
    g_autoptr(LaunchOptions) options = launch_options_new();
    bool has_run = step->round > 1 || step->together;
    const char *mode = homes_prepare(runner->homes, step->entry, role, has_run, options, error);
    if (!mode || interrupt_first())
        return NULL;
    add_role_options(options, runner, step, role, mode);
    add_number(options, "hang-limit", "", gate_hang_limit(runner->gate, step, sharers));
    const Timing *earlier = &runner->timings[step->entry_index];
    if (earlier->most_cpu_s > 0 && !role->name && !options->host) {
        add_number(options, "usual-cpu", "", fmax(earlier->most_cpu_s, 0.01));
        launch_options_set(options, "known-commit", earlier->commit, NULL);
    }
    return g_steal_pointer(&options);
}

/* Launches one step, or several at once. Adds to each step's list in `results` one for each role
 * that gave one. */
static void launch_steps(Runner *runner, const Step *steps, guint count, Results **results,
                         GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)launch_options_free);
    g_autoptr(GArray) roles = g_array_new(false, false, sizeof(SuiteRole));
    for (guint i = 0; i < count; i++) {
        EACH (const SuiteRole, role, steps[i].entry->roles) {
            LaunchOptions *options = make_options(runner, &steps[i], role, count, error);
            if (!options)
                return;
            g_ptr_array_add(all, options);
            g_array_append_vals(roles, &(SuiteRole){role->name, options}, 1);
        }
    }
    Result *single[SUITE_MOST_TOGETHER] = {0};
    if (suite_role(steps->entry, 0)->name) {
        RemoteWatcher watcher = {.line = runner->watcher->line};
        Results *of_roles = scenario_run((SuiteRole *)roles->data, roles->len, &watcher, error);
        g_ptr_array_extend_and_steal(*results, of_roles ?: results_new());
    } else if (steps->together) {
        together_launch((LaunchOptions **)all->pdata, count,
                        gate_together_hints(runner->gate, steps), single, error);
    } else {
        *single = child_launch(all->pdata[0], error);
    }
    for (guint i = 0; i < count; i++) {
        if (single[i])
            g_ptr_array_add(results[i], single[i]);
    }
}

static SuiteProgress describe_progress(const Runner *runner, const Step *step, const char *label)
{
    const SuiteOutcome *outcome = runner->outcome;
    return (SuiteProgress){step->round > 0 ? outcome->ran + 1 : 0,
                           outcome->is_open_ended ? 0 : outcome->ran + outcome->left, label,
                           interrupt_first() ? NAN : estimate_time_left(runner)};
}

/* Takes the results. */
static void end_step(Runner *runner, const Step *step, Results *results, bool is_stored)
{
    SuiteOutcome *outcome = runner->outcome;
    g_autofree char *label = step_label(step, NULL);
    SuiteProgress progress = describe_progress(runner, step, label);
    bool ok = is_stored && results->len > 0, cut_short = results->len == 0;
    EACH_POINTER (Result, result, results) {
        if (step->round > 0 || (!result->ok && keeps_failure(runner, step)))
            runner->watcher->ended(&progress, result);
        ok = ok && result->ok;
        cut_short = cut_short || result->signal > 0;
        if (result->ok || keeps_failure(runner, step))
            gate_note(runner->gate, step, result);
        else
            result_free(result);
    }
    g_free(g_ptr_array_free(results, false));
    if (cut_short && interrupt_first())
        return;
    outcome->ran += step->round > 0 || (!ok && keeps_failure(runner, step));
    outcome->left -= step->round > 0;
    outcome->failed += !ok && keeps_failure(runner, step);
    homes_release(runner->homes, step->entry, runner->timings[step->entry_index].left > 0);
}

static void run_at_once(Runner *runner, const Step *steps, guint count)
{
    g_autofree char *label = step_label(steps, NULL);
    SuiteProgress progress = describe_progress(runner, steps, label);
    runner->watcher->starting(&progress);
    Results *results[SUITE_MOST_TOGETHER] = {results_new()};
    for (guint i = 1; i < count; i++)
        results[i] = results_new();
    double start_s = clock_now_s();
    g_autoptr(GError) error = NULL;
    launch_steps(runner, steps, count, results, &error);
    double each_s = (clock_now_s() - start_s) / count;
    for (guint i = 0; i < count; i++) {
        Timing *timing = &runner->timings[steps[i].entry_index];
        timing->last_s = each_s;
        timing->left--;
        EACH_POINTER (const Result, result, results[i]) {
            if (result->ok) {
                timing->most_cpu_s = fmax(timing->most_cpu_s, result->cpu_s);
                timing->commit = g_intern_string(result->commit ?: "-");
            }
        }
        end_step(runner, &steps[i], results[i], !error);
    }
    if (error) {
        g_autoptr(Warnings) warnings = warnings_new();
        warnings_add(warnings, "%s: %s", label, error->message);
        runner->watcher->warn(warnings);
    }
}

/* Runs what the gate admits of one workload's round, which starts at the step `first`. Returns
 * where the next round starts. */
static guint run_round(Runner *runner, guint first)
{
    const Step *steps = (const Step *)runner->schedule->steps->data, *lead = &steps[first];
    double start_s = clock_now_s();
    bool has_run = false;
    guint next = first;
    while (next < runner->schedule->steps->len && steps[next].round == lead->round &&
           steps[next].entry->workload == lead->entry->workload && !interrupt_first()) {
        guint count = schedule_count_at_once(runner->schedule, next);
        bool is_admitted = gate_admits(runner->gate, &steps[next]);
        if (is_admitted)
            run_at_once(runner, &steps[next], count);
        else if (lead->round > 0)
            runner->outcome->left -= count;
        has_run |= is_admitted;
        next += count;
    }
    if (!has_run || interrupt_first())
        return next;
    Judgement judgement = gate_end_round(runner->gate, lead, clock_now_s() - start_s);
    SuiteStanding standing = {lead->entry->wl, lead->round, judgement, gate_spent_s(runner->gate),
                              gate_budget_s(runner->gate, lead)};
    if (!isnan(standing.judgement.ratio))
        runner->watcher->judged(&standing);
    return next;
}

/* Before the launches, this also finds a directory that cannot be written. */
static bool mark_reports(const Runner *runner, const GPtrArray *folders, bool finished,
                         GError **error)
{
    Shard shard = runner->schedule->shard;
    EACH_POINTER (const char, reports, folders) {
        if (g_mkdir_with_parents(reports, 0777) != 0 || access(reports, W_OK) != 0)
            return error_set_errno(error, "cannot write to the report directory %s", reports);
        if (shard.count && !shards_mark(reports, shard.index, shard.count, finished, error))
            return false;
    }
    return true;
}

static bool write_indexes(const GPtrArray *folders, GError **error)
{
    EACH_POINTER (const char, folder, folders) {
        g_autofree char *scoreboard = g_build_filename(folder, STORE_SCOREBOARD, NULL);
        if (g_file_test(scoreboard, G_FILE_TEST_EXISTS) && !report_write_index(folder, NULL, error))
            return false;
    }
    return true;
}

bool suite_run(const Suite *suite, const Schedule *schedule, RemoteShare *share,
               const SuiteWatcher *watcher, SuiteOutcome *outcome, GError **error)
{
    *outcome = (SuiteOutcome){schedule->done, schedule->failed, schedule_count_measured(schedule),
                              .is_open_ended = suite_is_open_ended(suite)};
    g_autofree Timing *timings = g_new0(Timing, suite->entries->len);
    for (guint i = 0; i < schedule->steps->len; i++)
        timings[g_array_index(schedule->steps, Step, i).entry_index].left++;
    g_autoptr(GPtrArray) folders = suite_list_reports(suite);
    g_autoptr(Gate) gate = gate_new(suite, schedule);
    Runner runner = {suite, schedule, watcher, outcome, .share = share, timings, gate};
    if (!mark_reports(&runner, folders, false, error))
        return false;

    runner.homes = homes_new(folders->pdata[0]);
    interrupt_catch();
    prepare_machines(&runner);
    for (guint next = 0; next < schedule->steps->len && !interrupt_first();)
        next = run_round(&runner, next);
    outcome->signal = interrupt_first();
    g_autoptr(Warnings) warnings = warnings_new();
    if (gate_has_cut_rounds(gate))
        warnings_add(
            warnings,
            "The budget of %g s ended before all the rounds that were asked for; raise --budget.",
            suite->budget_s);
    watcher->warn(warnings);
    homes_free(runner.homes, outcome->left > 0);
    return mark_reports(&runner, folders, outcome->left == 0, error) &&
           write_indexes(folders, error);
}
