#include "analyse/launch/analysis.h"

#include "analyse/launch/compile_bill.h"
#include "analyse/launch/compiled.h"
#include "analyse/launch/graphs.h"
#include "analyse/launch/kernel_callers.h"
#include "analyse/launch/outcome.h"
#include "analyse/launch/own_keys.h"
#include "analyse/launch/quality.h"
#include "analyse/launch/scoreboard.h"
#include "analyse/launch/threads.h"
#include "analyse/launch/tiers.h"
#include "analyse/launch/timeline.h"
#include "analyse/launch/waiting.h"
#include "data/result/json.h"

Score analyse_score_so_far(const Recording *recording)
{
    ScoreInput input = {.ticks = (const Tick *)recording->ticks->data,
                        .tick_count = recording->ticks->len,
                        .rules = recording->settings.rules,
                        .running = true};
    input.windows = recording_windows(recording, &input.window_count);
    return score_launch(&input);
}

Score analyse_score(const Recording *recording)
{
    g_auto(Findings) findings = findings_make(recording);
    return findings.score;
}

/* Ops are known by window, so the cost per op is given only if windows fill the span. */
static double count_ops_before(const Findings *findings, double t)
{
    double ops = 0, covered_s = 0;
    EACH (const Window, window, findings->windows) {
        if (window->t1 <= t) {
            ops += window->ops;
            covered_s += window->t1 - window->t0;
        }
    }
    return covered_s > 0.999 * t ? ops : 0;
}

/* A graph's weights by stack, of double. Each graph that is weighed may add stacks. */
typedef struct {
    GArray *whole, *settled, *warmup;
} Weights;

static GArray *add_kernel_callers(const Findings *findings, const Span *spans, size_t count,
                                  const double *boxed)
{
    g_autofree double *weights = kernel_callers_add(findings, spans, count, boxed);
    return g_array_append_vals(g_array_new(false, true, sizeof(double)), weights,
                               findings->profile->stacks->len);
}

static GArray *weigh(const Findings *findings, const Span *spans, size_t count, double cpu_s)
{
    g_autofree double *boxed = graph_weigh_stacks(findings, spans, count, cpu_s);
    return add_kernel_callers(findings, spans, count, boxed);
}

static Weights analyse_samples(const Findings *findings, Analysis *analysis)
{
    Span launch = {-INFINITY, recording_last_tick(findings->recording).t};
    g_autofree double *boxed = graph_weigh_stacks(findings, &launch, 1, NAN);
    if (findings->recording->settings.rules.jit)
        analysis->compile.tree = compile_bill_draw(findings, boxed);
    Weights weights = {add_kernel_callers(findings, &launch, 1, boxed)};
    quality_describe(findings, (const double *)weights.whole->data, analysis->result);
    analysis->whole.ops = findings->recording->ops;
    if (findings->settled->len == 0)
        return weights;
    const Span *spans = (const Span *)findings->settled->data;
    weights.settled = weigh(findings, spans, findings->settled->len, findings->score.settled_cpu_s);
    analysis->settled.ops = findings->score.settled_ops;
    if (spans->t0 > 0) {
        weights.warmup = weigh(findings, &(Span){-INFINITY, spans->t0}, 1, NAN);
        analysis->warmup.ops = count_ops_before(findings, spans->t0);
    }
    return weights;
}

/* Takes the weights, which may be NULL. */
static FlameTree *build(const Findings *findings, GArray *taken)
{
    g_autoptr(GArray) weights = taken;
    if (!weights)
        return NULL;
    g_array_set_size(weights, findings->profile->stacks->len);
    return graph_build(findings, (const double *)weights->data);
}

/* These trees are the largest part of a long launch's memory, so the samples make way for them. */
static void build_graphs(const Findings *findings, Weights weights, Analysis *analysis)
{
    profile_keep_only_stacks(findings->profile);
    analysis->whole.tree = build(findings, weights.whole);
    analysis->settled.tree = build(findings, weights.settled);
    AnalysedGraph lead =
        findings->leads_with_whole ? (AnalysedGraph){analysis->whole.tree} : analysis->settled;
    graph_list_functions(findings, lead.tree, lead.ops, analysis->result);
    analysis->warmup.tree = build(findings, weights.warmup);
}

static void analyse_whole_recording(const Findings *findings, Analysis *analysis)
{
    Result *result = analysis->result;
    threads_describe(findings, result);
    /* Before the graphs, so that they can use the memory that these two needed on the way. */
    analysis->timeline = timeline_make(findings);
    double ops =
        findings->leads_with_whole ? findings->recording->ops : findings->score.settled_ops;
    analysis->waiting = (AnalysedGraph){waiting_analyse(findings, ops, result), ops};
    Weights weights = findings->profile ? analyse_samples(findings, analysis) : (Weights){0};
    if (findings->recording->settings.rules.jit) {
        compile_bill_describe(findings, result);
        analysis->methods.tree = compiled_describe(findings, analysis->compile.tree, &result->jit);
        tiers_describe(findings, &result->jit);
    }
    own_keys_describe(findings, result);
    if (findings->profile)
        build_graphs(findings, weights, analysis);
}

Analysis *analyse(const Recording *recording)
{
    g_auto(Findings) findings = findings_make(recording);
    Analysis *analysis = g_new(Analysis, 1);
    *analysis = (Analysis){result_copy(recording->facts)};
    scoreboard_describe(&findings, analysis->result);
    if (recording->is_whole)
        analyse_whole_recording(&findings, analysis);
    outcome_describe(&findings, analysis->result);
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    AnalysedGraph graphs[] = {analysis->whole,   analysis->settled, analysis->warmup,
                              analysis->compile, analysis->methods, analysis->waiting};
    for (size_t i = 0; i < G_N_ELEMENTS(graphs); i++)
        g_clear_pointer(&graphs[i].tree, flame_tree_free);
    g_clear_pointer(&analysis->result, result_free);
    cJSON_Delete(analysis->timeline);
    g_free(analysis);
}
