#include "remote/track.h"

#include <math.h>

Track *track_new(void)
{
    Track *track = g_new(Track, 1);
    *track = (Track){
        .first = NAN,
        .rules.settle_s = NAN,
        .unit = g_strdup(""),
        .ticks = g_array_new(false, true, sizeof(Tick)),
        .windows = g_array_new(false, false, sizeof(Window)),
        .edges = g_array_new(false, false, sizeof(double)),
        .marks = g_array_new(false, false, sizeof(OpMark)),
    };
    g_array_set_size(track->ticks, 1);
    return track;
}

void track_free(Track *track)
{
    g_free(track->unit);
    g_array_unref(track->ticks);
    g_array_unref(track->windows);
    g_array_unref(track->edges);
    g_array_unref(track->marks);
    g_free(track);
}

static GVariant *pack_ticks(const GArray *ticks, double *sent_t)
{
    guint from = ticks->len;
    while (from > 0 && g_array_index(ticks, Tick, from - 1).t > *sent_t)
        from--;
    GVariantBuilder packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ddddd)"));
    for (guint i = from; i < ticks->len; i++) {
        Tick tick = g_array_index(ticks, Tick, i);
        g_variant_builder_add(&packed, "(ddddd)", tick.t, tick.cpu_s, tick.compile_cpu_s,
                              tick.other_cpu_s, tick.rss_mib);
        *sent_t = tick.t;
    }
    return g_variant_builder_end(&packed);
}

static GVariant *pack_windows(const GArray *windows, guint from)
{
    GVariantBuilder packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ddddb)"));
    for (guint i = from; i < windows->len; i++) {
        Window window = g_array_index(windows, Window, i);
        g_variant_builder_add(&packed, "(ddddb)", window.t0, window.t1, window.ops, window.cpu_s,
                              window.seg);
    }
    return g_variant_builder_end(&packed);
}

void track_post_progress(Channel *channel, const Launch *launch, guint32 stop_after_windows,
                         TrackCursor *sent)
{
    const LaunchPlan *plan = &launch->plan;
    guint32 kept = MIN(sent->windows, launch->windows->len);
    channel_post(channel, MESSAGE_PROGRESS, launch->first, launch->ops, plan->window_s,
                 stop_after_windows, plan->rules.settle_s, plan->rules.jit, plan->rules.idle_span_s,
                 plan->rules.idle_wait_s, plan->unit ? plan->unit : "",
                 pack_ticks(launch->ticks, &sent->t), kept, pack_windows(launch->windows, kept));
    sent->windows = launch->windows->len;
}

static bool is_between(double value, double least, double most)
{
    return value >= least && value <= most;
}

#define LAST(array, type) g_array_index(array, type, (array)->len - 1)

static void take_ticks(GArray *ticks, GVariant *packed, double latest_s)
{
    GVariantIter each;
    g_variant_iter_init(&each, packed);
    Tick tick = {0};
    while (g_variant_iter_next(&each, "(ddddd)", &tick.t, &tick.cpu_s, &tick.compile_cpu_s,
                               &tick.other_cpu_s, &tick.rss_mib)) {
        if (tick.t > LAST(ticks, Tick).t && tick.t <= latest_s)
            g_array_append_val(ticks, tick);
    }
}

static void take_windows(GArray *windows, GVariant *packed, double latest_s)
{
    GVariantIter each;
    g_variant_iter_init(&each, packed);
    Window window = {0};
    gboolean seg = false;
    while (g_variant_iter_next(&each, "(ddddb)", &window.t0, &window.t1, &window.ops, &window.cpu_s,
                               &seg)) {
        window.seg = seg;
        double earliest = windows->len ? LAST(windows, Window).t1 : 0;
        if (window.t0 >= earliest && is_between(window.t1, window.t0, latest_s))
            g_array_append_val(windows, window);
    }
}

static void take_progress(Track *track, const Message *message, double latest_s)
{
    gboolean jit = false;
    const char *unit = NULL;
    guint32 kept = 0;
    g_autoptr(GVariant) ticks = NULL;
    g_autoptr(GVariant) windows = NULL;
    message_get(message, &track->first, &track->ops, &track->window_s, &track->stop_after_windows,
                &track->rules.settle_s, &jit, &track->rules.idle_span_s, &track->rules.idle_wait_s,
                &unit, &ticks, &kept, &windows);
    track->rules.jit = jit;
    g_free(track->unit);
    track->unit = g_strdup(unit);
    take_ticks(track->ticks, ticks, latest_s);
    g_array_set_size(track->windows, MIN(kept, track->windows->len));
    take_windows(track->windows, windows, latest_s);
}

static void take_marks(Track *track, const Message *message, double latest_s)
{
    g_autoptr(GVariant) edges = NULL;
    g_autoptr(GVariant) marks = NULL;
    message_get(message, &edges, &marks);
    size_t count = 0;
    const double *times = g_variant_get_fixed_array(edges, &count, sizeof(double));
    g_array_append_vals(track->edges, times, count);
    const OpMark *mark = g_variant_get_fixed_array(marks, &count, sizeof(OpMark));
    for (size_t i = 0; i < count; i++) {
        if (is_between(mark[i].t, track->marks->len ? LAST(track->marks, OpMark).t : 0, latest_s))
            g_array_append_val(track->marks, mark[i]);
    }
}

void track_take(Track *track, const Message *message, double latest_s)
{
    if (message->kind == MESSAGE_PROGRESS)
        take_progress(track, message, latest_s);
    else
        take_marks(track, message, latest_s);
}

ScoreInput track_score_input(const Track *track, bool running)
{
    return (ScoreInput){
        .ticks = (const Tick *)track->ticks->data,
        .tick_count = track->ticks->len,
        .windows = (const Window *)track->windows->data,
        .window_count = track->windows->len,
        .rules = track->rules,
        .running = running,
    };
}
