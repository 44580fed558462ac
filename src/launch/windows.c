/* A launch's windows, and their score while it runs. */
#include "launch/inner.h"

ScoreInput launch_score_input(const Launch *launch)
{
    return (ScoreInput){
        .ticks = (const Tick *)launch->ticks->data,
        .tick_count = launch->ticks->len,
        .windows = (const Window *)launch->windows->data,
        .window_count = launch->windows->len,
        .rules = launch->plan.rules,
        .running = launch->inner->stage != STAGE_ENDED,
    };
}

static void rescore(Launch *launch)
{
    /* Scoring is linear, so a long launch is rescored only as it grows by a hundredth. */
    struct LaunchInner *inner = launch->inner;
    size_t count = launch->windows->len;
    if (count > inner->scored_windows &&
        count < inner->scored_windows + inner->scored_windows / 100)
        return;
    inner->scored_windows = count;
    ScoreInput input = launch_score_input(launch);
    launch->score = score_launch(&input);

    size_t wanted = launch->plan.stop_after_windows, settled = launch->score.settled_count;
    bool enough = settled >= wanted || (launch->score.never_idle && settled > 0);
    if (wanted > 0 && enough && !pacer_awaits_ready(inner->pacer))
        launch_stop(launch);
}

void launch_add_window(Launch *launch, Tick from, Tick to, double ops, bool seg, cJSON *extras)
{
    Window window = {from.t, to.t, ops, to.cpu_s - from.cpu_s, seg, extras};
    g_array_append_val(launch->windows, window);
    if (launch->inner->follows_score && launch->inner->stage == STAGE_RUNNING)
        rescore(launch);
}

void launch_follow_score(Launch *launch)
{
    launch->inner->follows_score = true;
}

bool launch_follows_score(const Launch *launch)
{
    return launch->inner->follows_score;
}

GArray *launch_settled_spans(const Launch *launch)
{
    GArray *spans = g_array_new(false, false, sizeof(Span));
    const Window *windows = (const Window *)launch->windows->data;
    for (size_t i = 0; i < launch->windows->len; i++) {
        if (!score_is_settled(&launch->score, windows, i))
            continue;
        Span *last = spans->len ? &g_array_index(spans, Span, spans->len - 1) : NULL;
        if (last && last->t1 >= windows[i].t0)
            last->t1 = windows[i].t1;
        else
            g_array_append_val(spans, ((Span){windows[i].t0, windows[i].t1}));
    }
    return spans;
}

char *launch_describe_progress(const Launch *launch)
{
    bool settled = launch->score.settled_count > 0 && launch->windows->len > 0;
    const char *state = launch->inner->stage != STAGE_RUNNING ? "stopping"
                        : settled                             ? "settled"
                                                              : "warming";
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s  %.1f s  %s", launch->plan.label, launch_now(launch), state);
    if (launch->windows->len > 0) {
        const Window *last = &g_array_index(launch->windows, Window, launch->windows->len - 1);
        const char *unit = pacer_counts_ops(launch->inner->pacer) ? "op" : "s";
        g_string_append_printf(line, "  %.4g ms per %s",
                               settled ? launch->score.cpu : window_cost(last),
                               launch->plan.unit ? launch->plan.unit : unit);
    }
    return g_string_free(line, false);
}
