#include "record/launch/facts.h"

#include "base/text.h"
#include "data/result/json.h"
#include "record/proc/machine.h"

#include <math.h>
#include <sys/utsname.h>

static char *make_label(const LaunchOptions *options)
{
    if (options->label)
        return g_strdup(options->label);
    if (options->command)
        return g_path_get_basename(*options->command);
    return options->wl ? g_strdup(options->wl) : g_strdup_printf("pid-%.0f", options->pid);
}

void facts_add_options(Result *facts, const LaunchOptions *options)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    facts->label = make_label(options);
    facts->wl = g_strdup(options->pair_as ?: options->wl ?: facts->label);
    facts->kind = g_strdup(launch_options_say_jit(options) ? "jit" : "native");
    facts->settle = options->settle_s;
    facts->together = !isnan(options->together_fd);
    facts->host = g_strdup(options->host ?: g_get_host_name());
    facts->t_launch = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    facts->started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z");
    EACH_POINTER (const char, pair, options->meta) {
        g_auto(GStrv) halves = g_strsplit(pair, "=", 2);
        if (!result_is_measured_key(halves[0]))
            result_set_text(facts, halves[0], halves[1]);
    }
}

void facts_add_commit(Result *facts, const LaunchPlan *plan, const LaunchOptions *options)
{
    if (options->known_commit) {
        facts->commit =
            g_str_equal(options->known_commit, "-") ? NULL : g_strdup(options->known_commit);
        return;
    }
    g_autofree char *folder =
        plan->program ? g_strdup(plan->cwd) : g_strdup_printf("/proc/%.0f/cwd", options->pid);
    g_autofree char *printed = NULL;
    char *command[] = {"git", "rev-parse", "--quiet", "--verify", "HEAD", NULL};
    bool ran = g_spawn_sync(folder, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &printed, NULL, NULL, NULL);
    facts->commit = ran && *g_strstrip(printed) ? g_steal_pointer(&printed) : NULL;
}

void facts_add_plan(Result *facts, const LaunchPlan *plan)
{
    text_replace(&facts->wl, plan->wl);
    text_replace(&facts->label, plan->label);
    facts->bin = g_strdup(plan->program ?: plan->command[0]);
    facts->command = g_strdupv(plan->command);
    facts->settle = plan->settings->rules.settle_s;
    facts->settings.op = g_strdup(plan->op);
    facts->settings.window = plan->window_s;

    struct utsname system = {0};
    uname(&system);
    facts->arch = g_strdup(system.machine);
    facts->machine =
        (ResultMachine){machine_read_cpu_model(), g_get_num_processors(), g_strdup(system.release)};
}
