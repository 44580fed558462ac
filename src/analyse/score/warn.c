/* What a reader must know before trusting a score. */
#include "analyse/score/blame.h"
#include "analyse/score/score.h"
#include "analyse/score/settle.h"
#include "analyse/score/ticks.h"
#include "base/format.h"

#include <math.h>

static const double NOISY_CORES = 0.5, NOISY_P90_CORES = 0.9, WIDE_INTERVAL = 0.1;
/* The kernel's count of the machine's time is too coarse for a shorter launch. */
static const double SHORTEST_LOAD_S = 1;
/* A rise in RSS matters from 5% of it, but never under the first size, and always from the second.
 */
static const double SMALL_RISE_MIB = 2, LARGE_RISE_MIB = 20;

static bool has_verdict(const Score *score, SettleVerdict verdict)
{
    return g_strcmp0(score->warmup, settle_verdict_name(verdict)) == 0;
}

static bool has_ops(const ScoreInput *input)
{
    for (size_t i = 0; i < input->window_count; i++)
        if (input->windows[i].ops > 0)
            return true;
    return false;
}

static void warn_unsettled(const Score *score, const ScoreInput *input, double end,
                           Warnings *warnings)
{
    bool automatic = isnan(input->rules.settle_s);
    if (automatic && !score->warmup)
        warnings_add(warnings,
                     "The launch ended after %.1f s, before it settled: that takes at least %d "
                     "windows, and it had %zu. Run it for longer, shorten --window, or count every "
                     "window with --settle 0.",
                     end, SETTLE_ENOUGH_COSTS, input->window_count);
    else if (automatic && has_verdict(score, SETTLE_UNSTEADY))
        warnings_add(warnings,
                     "The launch never settled: its cost still moved by more than %.0f%% near the "
                     "end, so no settled cost is given. Run it for longer or on a quieter machine, "
                     "or choose the span yourself with --settle S.",
                     100 * SETTLE_TOLERANCE);
    else if (score->never_idle && isnan(score->settled_from))
        warnings_add(warnings,
                     "The launch never settled: compile work had not gone idle when it ended after "
                     "%.1f s. Run it for longer, or shorten --idle-wait to measure it anyway.",
                     end);
    else if (score->settled_from == score->tti)
        warnings_add(warnings,
                     "No window settled: none began after compile work went idle at %.1f s. Run "
                     "the launch for longer.",
                     score->tti);
    else
        warnings_add(
            warnings,
            "No window settled: none %sbegan after %.1f s, and the launch ended at %.1f s. "
            "Run it for longer, or lower --settle.",
            has_ops(input) ? "with ops " : "", score->settled_from, end);
}

/* The user's choice stands, but it may have let warm-up in. */
static void warn_about_choice(const Score *score, const ScoreInput *input, Warnings *warnings)
{
    double spread = score->cpu_win_spread[1] - score->cpu_win_spread[0];
    if (score->by_seg || spread <= SETTLE_TOLERANCE * score->cpu)
        return;
    if (has_verdict(score, SETTLE_UNSTEADY))
        warnings_add(warnings,
                     "The windows that --settle chose are not level: the cost still moved by more "
                     "than %.0f%% near the end, so `cpu` is only their average. Run the launch for "
                     "longer or on a quieter machine.",
                     100 * SETTLE_TOLERANCE);
    else if (score->level_from > input->windows[score->first_settled].t0)
        warnings_add(warnings,
                     "The windows that --settle chose are not level: the cost moved until %.1f s. "
                     "Raise --settle, or use --settle auto.",
                     score->level_from);
}

static void warn_of_growth(const Score *score, const ScoreInput *input, Warnings *warnings)
{
    Span span = score->settled_span;
    double rss = ticks_at(input->ticks, input->tick_count, span.t0).rss_mib;
    double rise = score->rss_growth * (span.t1 - span.t0);
    if (rise >= CLAMP(SETTLE_TOLERANCE * rss, SMALL_RISE_MIB, LARGE_RISE_MIB))
        warnings_add(warnings,
                     "Memory keeps rising: RSS grew by %.3g MiB per s through the %.0f s in which "
                     "the cost was settled, so `rss` depends on how long the launch runs. That is "
                     "a leak, or a cache or garbage-collected heap that is not yet full; run the "
                     "launch for longer, or cap the heap, to tell which.",
                     score->rss_growth, span.t1 - span.t0);
}

static void warn_settled(const Score *score, const ScoreInput *input, Warnings *warnings)
{
    warn_about_choice(score, input, warnings);
    warn_of_growth(score, input, warnings);
    if (score->never_idle)
        warnings_add(warnings, "Compile work never went idle, so the cost includes some of it. "
                               "Run the launch for longer, with a longer --idle-wait.");
}

static void warn_of_wide_interval(const Score *score, Warnings *warnings)
{
    if (score->cpu_ci[1] > (1 + WIDE_INTERVAL) * score->cpu && score->cpu > 0)
        warnings_add(warnings,
                     "The settled windows vary so much that the cost is known only to within "
                     "%.0f%%. Run the launch for longer.",
                     100 * (score->cpu_ci[1] / score->cpu - 1));
}

static bool warn_of_machine(const Score *score, const ScoreInput *input, Warnings *warnings)
{
    Blame blame = blame_find(score, input);
    if (blame.kind == BLAME_NONE)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    if (blame.kind == BLAME_LEVEL) {
        g_string_printf(text,
                        "The machine has likely raised this cost: in the settled windows the CPU "
                        "took %.1f times as long over a fixed piece of work as at its fastest",
                        score->machine_slowdown);
    } else {
        g_string_printf(text,
                        "The machine, not the program, is the likely cause of the cost moving "
                        "between %s and %s",
                        format_cost(blame.costs.low).text, format_cost(blame.costs.high).text);
        if (blame.kind == BLAME_VERDICT && score->warmup && !has_verdict(score, SETTLE_FLAT))
            g_string_append_printf(text, ", and of the verdict '%s'", score->warmup);
        g_string_append_printf(text,
                               ": a fixed piece of work on the same CPU slowed down with it, by "
                               "up to %.1f times",
                               blame.slowdowns.high);
    }
    g_string_append(text, ", as when other load shares the core or its clock drops.");
    if (score->settled_count > 0)
        g_string_append(text, " The interval covers this launch only, and the next may lie far "
                              "outside it.");
    warnings_add(warnings, "%s Use a quieter machine, or repeat the launch with 'simmer suite'.",
                 text->str);
    return true;
}

static void warn_of_load(const Score *score, const ScoreInput *input, Warnings *warnings)
{
    double expected = input->rules.peer_cores;
    if (score->other_cores > expected + NOISY_CORES ||
        score->other_p90 > expected + NOISY_P90_CORES)
        warnings_add(
            warnings,
            "Outside load may have spoilt this launch: other programs kept %.1f cores busy on "
            "average, and %.1f in the busiest seconds, which can make the same work cost more CPU. "
            "Stop them, or use a quieter machine.%s",
            score->other_cores, score->other_p90,
            expected > 0
                ? " If they are the program's load, give them cores of their own or another host."
                : "");
}

void score_warn(const Score *score, const ScoreInput *input, Warnings *warnings)
{
    double end = input->ticks[input->tick_count - 1].t;
    if (!input->whole) {
        /* First, because it explains the warnings that follow. */
        bool machine_is_cause = warn_of_machine(score, input, warnings);
        if (score->settled_count > 0)
            warn_settled(score, input, warnings);
        else
            warn_unsettled(score, input, end, warnings);
        if (!machine_is_cause)
            warn_of_wide_interval(score, warnings);
    }
    if (end >= SHORTEST_LOAD_S)
        warn_of_load(score, input, warnings);
}
