#include "launch/plan.h"

#include "proc/probe.h"
#include "proc/procfs.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

char *plan_reports_path(const LaunchOptions *options)
{
    if (options->reports)
        return g_strdup(options->reports);
    return g_build_filename(options->home ? options->home : "", "reports", NULL);
}

void plan_set_defaults(LaunchPlan *plan, const LaunchOptions *options)
{
    *plan = (LaunchPlan){
        .command = g_strdupv(options->command),
        .environment = g_get_environ(),
        .cwd = g_get_current_dir(),
        .reports = plan_reports_path(options),
        .window_s = 0.5,
        .cap_s = INFINITY,
        .grace_s = 30,
        .rules = {.settle_s = NAN, .idle_span_s = 2, .idle_wait_s = 240},
    };
}

static void override_text(char **field, const char *given)
{
    if (given) {
        g_free(*field);
        *field = g_strdup(given);
    }
}

static void override_number(double *field, double given)
{
    if (!isnan(given))
        *field = given;
}

static bool describe_running_process(LaunchPlan *plan, pid_t pid, GError **error)
{
    char name[TASK_NAME_SIZE];
    if (!proc_read_thread_name(pid, pid, name))
        return error_set(error, "--pid %d: no such process", pid);
    if (isnan(proc_read_cpu(pid)))
        return error_set(error, "--pid %d is a thread; give the id of its process", pid);
    g_strfreev(plan->command);
    plan->command = proc_read_command(pid);
    if (!plan->command)
        plan->command = g_strdupv((char *[]){name, NULL});
    return true;
}

static bool enter_directory(LaunchPlan *plan, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) || access(path, X_OK) != 0)
        return error_set(error, "--cwd %s: not a directory that can be entered", path);
    g_free(plan->cwd);
    plan->cwd = realpath(path, NULL);
    plan->environment = g_environ_setenv(plan->environment, "PWD", plan->cwd, true);
    return true;
}

static void apply_environment(LaunchPlan *plan, const GPtrArray *pairs)
{
    for (guint i = 0; i < pairs->len; i++) {
        g_auto(GStrv) pair = g_strsplit(pairs->pdata[i], "=", 2);
        plan->environment = g_environ_setenv(plan->environment, pair[0], pair[1], true);
    }
}

void plan_apply_settings(LaunchPlan *plan, const LaunchOptions *options)
{
    override_text(&plan->op, options->op);
    override_text(&plan->ready, options->ready);
    override_text(&plan->unit, options->unit);
    override_number(&plan->window_s, options->window_s);
    override_number(&plan->cap_s, options->cap_s);
    override_number(&plan->grace_s, options->grace_s);
    override_number(&plan->rules.settle_s, options->settle_s);
    override_number(&plan->rules.idle_span_s, options->idle_span_s);
    override_number(&plan->rules.idle_wait_s, options->idle_wait_s);
    if (options->settle_auto)
        plan->rules.settle_s = NAN;
    if (!isnan(options->windows))
        plan->stop_after_windows = (size_t)options->windows;
    if (options->kind)
        plan->rules.jit = strcmp(options->kind, "jit") == 0;
    if (options->compile_threads) {
        g_clear_pointer(&plan->compile_threads, g_regex_unref);
        plan->compile_threads = g_regex_new(options->compile_threads, G_REGEX_RAW, 0, NULL);
        plan->rules.jit = true;
    }
}

bool plan_apply_options(LaunchPlan *plan, const LaunchOptions *options, GError **error)
{
    if (!isnan(options->pid) && !describe_running_process(plan, (pid_t)options->pid, error))
        return false;
    if (options->cwd && !enter_directory(plan, options->cwd, error))
        return false;
    apply_environment(plan, options->env);
    plan_apply_settings(plan, options);
    override_text(&plan->label, options->label);
    override_text(&plan->wl, options->pair_as);
    if (!plan->label)
        plan->label = g_path_get_basename(plan->command[0]);
    if (!plan->wl)
        plan->wl = g_strdup(plan->label);
    return true;
}

void plan_clear(LaunchPlan *plan)
{
    g_strfreev(plan->command);
    g_strfreev(plan->environment);
    char *texts[] = {plan->cwd,     plan->label,    plan->wl, plan->unit,
                     plan->reports, plan->log_copy, plan->op, plan->ready};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&plan->compile_threads, g_regex_unref);
}
