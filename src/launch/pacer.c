#include "launch/pacer.h"

#include <math.h>
#include <string.h>

/* The window length doubles at each multiple of this, so that a long launch stays small. */
enum { WINDOWS_PER_DOUBLING = 50000 };
/* A burst is this many op lines at once, after a silence in which they were really done. */
enum { BURST_LINES = 8 };
static const double BURST_SILENCE_S = 0.05;

#define OWN_READY "simmer: ready"
#define OWN_OPS "simmer: ops "
/* A control sequence of ECMA-48, such as a colour. */
#define ESCAPE_PATTERN "\\e\\[[0-?]*[ -/]*[@-~]"

struct Pacer {
    Launch *launch;
    GRegex *op, *ready, *escapes;
    bool counts_ops, open, stopped;
    double window_s;
    Tick edge; /* where the open window began */
    double ops_at_edge, due_t;

    size_t lines_now, lines, lines_in_bursts; /* that were ops */
    bool ops_now;
    double last_ops_t;
    char *unreadable_count;
};

static bool compile(const char *pattern, GRegex **regex, GError **error)
{
    *regex = pattern ? g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error) : NULL;
    return !pattern || *regex;
}

Pacer *pacer_new(Launch *launch, GError **error)
{
    const LaunchPlan *plan = &launch->plan;
    Pacer *pacer = g_new(Pacer, 1);
    *pacer = (Pacer){.launch = launch,
                     .counts_ops = plan->op != NULL,
                     .open = !plan->own_windows && !plan->windows_from_ready,
                     .window_s = plan->window_s,
                     .due_t = plan->window_s};
    if (!compile(plan->op, &pacer->op, error) || !compile(plan->ready, &pacer->ready, error) ||
        !compile(ESCAPE_PATTERN, &pacer->escapes, error))
        g_clear_pointer(&pacer, pacer_free);
    return pacer;
}

void pacer_free(Pacer *pacer)
{
    g_clear_pointer(&pacer->op, g_regex_unref);
    g_clear_pointer(&pacer->ready, g_regex_unref);
    g_clear_pointer(&pacer->escapes, g_regex_unref);
    g_free(pacer->unreadable_count);
    g_free(pacer);
}

static bool is_cutting(const Pacer *pacer)
{
    return pacer->open && !pacer->stopped && !pacer->launch->plan.own_windows;
}

static void open_window(Pacer *pacer, Tick edge)
{
    pacer->open = true;
    pacer->edge = edge;
    pacer->ops_at_edge = pacer->launch->ops;
    pacer->due_t = edge.t + pacer->window_s;
}

static void end_window(Pacer *pacer)
{
    Launch *launch = pacer->launch;
    Tick from = pacer->edge, to = launch_read_edge(launch);
    double ops = pacer->counts_ops ? launch->ops - pacer->ops_at_edge : to.t - from.t;
    if ((launch->windows->len + 1) % WINDOWS_PER_DOUBLING == 0)
        pacer->window_s *= 2;
    open_window(pacer, to);
    launch_add_window(launch, from, to, ops, false, NULL);
}

void pacer_mark_ready(Pacer *pacer)
{
    Launch *launch = pacer->launch;
    if (!isnan(launch->first))
        return;
    launch->first = launch_now(launch);
    /* Seconds spent getting ready are not seconds of the work. Ops speak for themselves. */
    if (!launch->plan.own_windows && !pacer->stopped && !(pacer->counts_ops && pacer->open)) {
        g_array_set_size(launch->windows, 0);
        open_window(pacer, launch_read_edge(launch));
    }
}

void pacer_count_ops(Pacer *pacer, double ops)
{
    Launch *launch = pacer->launch;
    if (!pacer->counts_ops && is_cutting(pacer)) {
        /* The first sign that there are ops at all: the windows of plain time were a mistake. */
        const Window *first = (const Window *)launch->windows->data;
        if (launch->windows->len > 0) {
            for (guint i = 0; i < launch->windows->len; i++)
                pacer->edge.cpu_s -= first[i].cpu_s;
            pacer->edge.t = first->t0;
        }
        g_array_set_size(launch->windows, 0);
        open_window(pacer, pacer->edge);
    }
    pacer->counts_ops = true;
    pacer->ops_now |= ops > 0;
    launch->ops += ops;
    if (!pacer->ready && !launch->plan.windows_from_ready && ops > 0)
        pacer_mark_ready(pacer);
}

/* A group that is no number, as in "^(GET|POST) ", only groups. */
static void count_line(Pacer *pacer, const char *count)
{
    char *end = NULL;
    double ops = count ? g_ascii_strtod(count, &end) : 1;
    if (count && (end == count || end[strspn(end, " \t")] || !isfinite(ops) || ops < 0)) {
        if ((g_ascii_isdigit(*count) || *count == '-') && !pacer->unreadable_count)
            pacer->unreadable_count = g_strndup(count, 40);
        ops = 1;
    }
    pacer->lines_now++;
    pacer_count_ops(pacer, ops);
}

static void match_op(Pacer *pacer, const char *text, size_t length)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(pacer->op, text, (gssize)length, 0, 0, &match, NULL))
        return;
    g_autofree char *count =
        g_match_info_get_match_count(match) > 1 ? g_match_info_fetch(match, 1) : NULL;
    count_line(pacer, count);
}

/* Words may follow the number, as in "simmer: ops 5 rows". */
static void count_own_report(Pacer *pacer, const char *rest)
{
    g_autofree char *count = g_strndup(rest, strcspn(rest, " \t"));
    count_line(pacer, count);
}

static void read_plain_line(Pacer *pacer, const char *text, size_t length)
{
    /* With --op, the program's own reports would count the same work again. */
    if (pacer->op)
        match_op(pacer, text, length);
    else if (g_str_has_prefix(text, OWN_OPS) && g_ascii_isdigit(text[strlen(OWN_OPS)]))
        count_own_report(pacer, text + strlen(OWN_OPS));

    if (isnan(pacer->launch->first) &&
        (pacer->ready ? g_regex_match_full(pacer->ready, text, (gssize)length, 0, 0, NULL, NULL)
                      : strcmp(text, OWN_READY) == 0))
        pacer_mark_ready(pacer);
}

void pacer_read_line(Pacer *pacer, const char *text, size_t length)
{
    /* Given a terminal, many programs colour their lines, and Node even each number. */
    g_autofree char *plain =
        memchr(text, '\033', length)
            ? g_regex_replace_literal(pacer->escapes, text, (gssize)length, 0, "", 0, NULL)
            : NULL;
    read_plain_line(pacer, plain ? plain : text, plain ? strlen(plain) : length);
}

void pacer_catch_up(Pacer *pacer)
{
    if (!pacer->ops_now)
        return;
    double now = launch_now(pacer->launch);
    pacer->lines += pacer->lines_now;
    if (pacer->lines_now >= BURST_LINES && now - pacer->last_ops_t >= BURST_SILENCE_S)
        pacer->lines_in_bursts += pacer->lines_now;
    pacer->lines_now = 0;
    pacer->ops_now = false;
    pacer->last_ops_t = now;
    if (is_cutting(pacer) && now >= pacer->due_t)
        end_window(pacer);
}

double pacer_next_edge(const Pacer *pacer)
{
    return is_cutting(pacer) && !pacer->counts_ops ? pacer->due_t : INFINITY;
}

void pacer_end_timed_window(Pacer *pacer)
{
    /* Edges keep to their grid, unless simmer itself was held up for most of a window. */
    double on_grid_t = pacer->due_t + pacer->window_s;
    end_window(pacer);
    if (on_grid_t - pacer->edge.t > pacer->window_s / 2)
        pacer->due_t = on_grid_t;
}

void pacer_stop(Pacer *pacer)
{
    pacer->stopped = true;
}

bool pacer_counts_ops(const Pacer *pacer)
{
    return pacer->counts_ops || pacer->launch->plan.own_windows;
}

bool pacer_awaits_ready(const Pacer *pacer)
{
    return pacer->ready && isnan(pacer->launch->first);
}

void pacer_warn(const Pacer *pacer, Warnings *warnings)
{
    const LaunchPlan *plan = &pacer->launch->plan;
    if (pacer->op && pacer->launch->ops == 0 && pacer->lines_now == 0)
        warnings_add(warnings,
                     "No output line matched --op '%s', so no op was counted; check the "
                     "pattern against log.txt, and try --pty if the program buffers its output.",
                     plan->op);
    if (pacer_awaits_ready(pacer))
        warnings_add(warnings,
                     "No output line matched --ready '%s'; check the pattern against "
                     "log.txt, and try --pty if the program buffers its output.",
                     plan->ready);
    if (pacer->unreadable_count)
        warnings_add(warnings,
                     "'%s' is not a number of ops, so its line counted as one; print or capture "
                     "only a plain number, or write the group as (?:...).",
                     pacer->unreadable_count);
    if (pacer->lines_in_bursts > pacer->lines / 2)
        warnings_add(warnings,
                     "Ops arrived in bursts, so the windows may be wrong; the program "
                     "seems to buffer its output: %s.",
                     pacer->launch->options->pty
                         ? "have it flush after each op, as --pty did not help"
                         : "run it with --pty, or have it flush after each op");
}
