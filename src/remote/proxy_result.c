#include "remote/proxy_result.h"

#include "base/interrupt.h"
#include "launch/result.h"

#include <math.h>
#include <string.h>

enum { TIME_DECIMALS = 3, CPU_DECIMALS = 6 };

static void describe_meta(const LaunchOptions *options, cJSON *result)
{
    for (guint i = 0; i < options->meta->len; i++) {
        g_auto(GStrv) halves = g_strsplit(options->meta->pdata[i], "=", 2);
        if (!result_is_measured_key(halves[0]))
            json_set_text(result, halves[0], halves[1]);
    }
}

static char *default_label(const LaunchOptions *options)
{
    if (options->command)
        return g_path_get_basename(*options->command);
    return options->wl ? g_strdup(options->wl) : g_strdup_printf("pid-%.0f", options->pid);
}

cJSON *proxy_result_unstarted(const LaunchOptions *options)
{
    g_autofree char *label = options->label ? g_strdup(options->label) : default_label(options);
    const char *wl = options->pair_as ? options->pair_as : options->wl;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    cJSON *result = cJSON_CreateObject();
    json_set_number(result, "schema", 1, 0);
    describe_meta(options, result);
    json_set_text(result, "wl", wl ? wl : label);
    json_set_text(result, "label", label);
    json_set_text(result, "kind", options->kind ?: options->compile_threads ? "jit" : "native");
    json_set_text(result, "host", options->host ? options->host : g_get_host_name());
    json_set_text(result, "t_launch", time);
    return result;
}

/* What arrived before the agent was lost. */
static void describe_track(const Proxy *proxy, cJSON *result)
{
    static const char *const UNKNOWN[] = {"exit", "counters", "threads", "profile", "self"};
    const Track *track = proxy->track;
    ScoreInput input = track_score_input(track, false);
    Score score = score_launch(&input);
    score_describe(&score, &input, result);
    Tick last = input.tick_count > 1 ? input.ticks[input.tick_count - 1] : (Tick){NAN, NAN};
    json_set_number(result, "wall_s", last.t, TIME_DECIMALS);
    json_set_number(result, "cpu_s", last.cpu_s, CPU_DECIMALS);
    json_set_number(result, "signal", interrupt_first() ? (double)interrupt_first() : NAN, 0);
    json_set_number(result, "first", track->first, TIME_DECIMALS);
    json_set_text(result, "unit", *track->unit ? track->unit : track->ops > 0 ? "op" : "s");
    for (size_t i = 0; i < G_N_ELEMENTS(UNKNOWN); i++)
        json_set(result, UNKNOWN[i], cJSON_CreateNull());
    if (input.tick_count > 1)
        warnings_add(
            proxy->warnings,
            "The launch was lost after %.1f s, so it has no graphs, its log may have gaps, "
            "and its figures end there. Run it again.",
            last.t);
}

static void describe_failure(const Proxy *proxy, cJSON *result)
{
    const char *own = json_get_text(result, "err"), *host = proxy->options->host;
    if (!proxy->fault && !own)
        return;
    g_autoptr(GString) err = g_string_new(proxy->fault ? proxy->fault : own);
    if (proxy->fault && own)
        g_string_append_printf(err, "; also %s", own);
    /* Scripts look for a workload's causes at the start of `err`. */
    if (host && proxy->options->wl && !proxy->fault)
        g_string_append_printf(err, " (host %s)", host);
    else if (host)
        g_string_prepend(g_string_prepend(g_string_prepend(err, ": "), host), "host ");
    json_set_bool(result, "ok", false);
    json_set_text(result, "err", err->str);
}

cJSON *proxy_take_result(Proxy *proxy)
{
    cJSON *result = g_steal_pointer(&proxy->result);
    if (!proxy->has_whole_result)
        describe_track(proxy, result);
    json_set_text(result, "dir", proxy->dir);
    if (proxy->options->host)
        json_set_text(result, "ssh_host", proxy->options->host);
    describe_failure(proxy, result);
    cJSON *warnings = json_get(result, "warnings");
    if (!cJSON_IsArray(warnings))
        warnings = json_set(result, "warnings", cJSON_CreateArray());
    for (guint i = 0; i < proxy->warnings->len; i++)
        cJSON_AddItemToArray(warnings, json_new_text(proxy->warnings->pdata[i]));
    return result;
}
