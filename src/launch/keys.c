#include "launch/keys.h"

#include "base/clock.h"
#include "launch/inner.h"
#include "proc/machine.h"

#include <math.h>
#include <sys/utsname.h>

enum { SCHEMA = 1 };

void keys_add_identity(const Launch *launch, cJSON *result)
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

void keys_add_run(const Launch *launch, cJSON *result)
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

static void add_settings(const Launch *launch, cJSON *result)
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

static void add_origin(const Launch *launch, cJSON *result)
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

void keys_add_setup(const Launch *launch, cJSON *result)
{
    add_settings(launch, result);
    add_origin(launch, result);
}

void keys_add_meta(const Launch *launch, cJSON *result)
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
    keys_add_identity(launch, result);
    keys_add_setup(launch, result);
    keys_add_meta(launch, result);
    return result;
}

void keys_add_outcome(const Launch *launch, const char *cause, cJSON *result)
{
    g_autofree char *tail = log_tail(launch->inner->log);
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
