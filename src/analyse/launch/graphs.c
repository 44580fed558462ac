#include "analyse/launch/graphs.h"

#include "analyse/launch/attribution.h"
#include "analyse/launch/tier_notes.h"
#include "analyse/score/ticks.h"
#include "flame/functions.h"

enum { TOP_FUNCTIONS = 10 };

double graph_folded_scale(const Findings *findings)
{
    return findings_have_cpu_samples(findings) ? 1e-3 : 1;
}

static double cpu_by_ticks(const GArray *all, const Span *spans, size_t count)
{
    const Tick *ticks = (const Tick *)all->data;
    double cpu_s = 0;
    for (size_t i = 0; i < count; i++)
        cpu_s += ticks_at(ticks, all->len, spans[i].t1).cpu_s -
                 ticks_at(ticks, all->len, spans[i].t0).cpu_s;
    return cpu_s;
}

GArray *graph_weigh(const Findings *findings, const Span *spans, size_t count, double cpu_s)
{
    if (!findings_have_cpu_samples(findings))
        return attribute_cpu(findings->profile, spans, count, NULL);
    const Accounts *accounts = &findings->recording->accounts;
    double totals[COLUMNS_MOST];
    ledger_sum(accounts->tree, spans, count, totals);
    MeasuredCpu measured = {
        .cpu_s = isnan(cpu_s) ? cpu_by_ticks(findings->ticks, spans, count) : cpu_s,
        .hidden_system_s = findings->stream->sees_kernel ? 0 : totals[COLUMN_SYSTEM],
        .accounts = accounts,
    };
    return attribute_cpu(findings->profile, spans, count, &measured);
}

double *graph_weigh_stacks(const Findings *findings, const Span *spans, size_t count, double cpu_s)
{
    g_autoptr(GArray) sparse = graph_weigh(findings, spans, count, cpu_s);
    double *weights = g_new0(double, findings->profile->stacks->len);
    for (guint i = 0; i < sparse->len; i++) {
        const StackWeight *each = &g_array_index(sparse, StackWeight, i);
        weights[each->stack] += each->weight;
    }
    return weights;
}

uint32_t graph_intern_frame(FlameTree *tree, const ProfileFrame *frame)
{
    FlameKind kind = frame->kind == FRAME_INLINED  ? FLAME_INLINED
                     : frame->kind == FRAME_JIT    ? FLAME_JIT
                     : frame->kind == FRAME_KERNEL ? FLAME_KERNEL
                                                   : FLAME_NATIVE;
    return flame_intern_kind(tree, frame->name, kind);
}

FlameTree *graph_build_of(const Profile *profile, const double *weights, double scale)
{
    g_autofree double *totals = g_memdup2(weights, profile->stacks->len * sizeof(double));
    for (uint32_t stack = profile->stacks->len; stack-- > 1;)
        totals[profile_stack(profile, stack)->parent] += totals[stack];

    FlameTree *tree = flame_tree_new();
    g_autofree uint32_t *node_of = g_new0(uint32_t, profile->stacks->len);
    g_autofree uint32_t *name_after = g_new0(uint32_t, profile->frames->len); /* 0: not yet known */
    for (uint32_t stack = 1; stack < profile->stacks->len; stack++) {
        const ProfileStack *link = profile_stack(profile, stack);
        if (totals[stack] <= 0)
            continue;
        if (!name_after[link->frame])
            name_after[link->frame] = graph_intern_frame(tree, profile_leaf(profile, stack)) + 1;
        node_of[stack] = flame_child(tree, node_of[link->parent], name_after[link->frame] - 1);
        flame_add(tree, node_of[stack], FLAME_AFTER, round(weights[stack] * scale));
    }
    tier_notes_add(tree, profile, totals);
    return tree;
}

FlameTree *graph_build(const Findings *findings, const double *weights)
{
    return graph_build_of(findings->profile, weights, graph_folded_scale(findings));
}

/* Fills in what the rest of the graph says about each of the top functions: its total and its main
 * caller. */
static void describe_calls(const FlameTree *tree, const FlameFunction *top, guint count,
                           ResultFunction *rows)
{
    g_autofree uint32_t *owners = flame_owners(tree), *names = flame_function_names(tree);
    g_autofree uint8_t *rank_after = g_new0(uint8_t, tree->names->len); /* 0: not among them */
    for (guint rank = 0; rank < count; rank++)
        rank_after[top[rank].name - flame_name(tree, 0)] = rank + 1;
    g_autofree uint16_t *under = g_new0(uint16_t, tree->nodes->len); /* a bit for each rank */
    g_autofree double *by_caller = g_new0(double, (size_t)tree->names->len *count);
    double totals[TOP_FUNCTIONS] = {0}, graph_total = flame_total(tree, FLAME_AFTER);
    for (uint32_t i = FLAME_ROOT + 1; i < tree->nodes->len; i++) {
        const FlameNode *node = flame_node(tree, i), *owner = flame_node(tree, owners[i]);
        unsigned own = owners[i] ? rank_after[names[owner->name]] : 0;
        under[i] = under[node->parent] | (1U << own >> 1);
        for (guint rank = 0; node->self[FLAME_AFTER] > 0 && rank < count; rank++)
            totals[rank] += under[i] >> rank & 1 ? node->self[FLAME_AFTER] : 0;
        if (own && owners[owner->parent])
            by_caller[(size_t)names[flame_node(tree, owners[owner->parent])->name] * count + own -
                      1] += node->self[FLAME_AFTER];
    }
    for (guint rank = 0; rank < count; rank++) {
        ResultFunction *row = &rows[rank];
        row->total = totals[rank] / graph_total;
        for (uint32_t caller = 0; caller < tree->names->len && !row->caller; caller++)
            if (by_caller[(size_t)caller * count + rank] > row->share * graph_total / 2 &&
                flame_name(tree, caller) != top[rank].name)
                row->caller = g_strdup(flame_name(tree, caller)->label);
    }
}

void graph_list_functions(const Findings *findings, const FlameTree *tree, double ops,
                          Result *result)
{
    g_autoptr(GArray) functions = flame_functions(tree);
    double total = flame_total(tree, FLAME_AFTER);
    guint count = MIN(functions->len, TOP_FUNCTIONS);
    for (guint i = 0; i < count; i++) {
        const FlameFunction *function = &g_array_index(functions, FlameFunction, i);
        double self = function->self[FLAME_AFTER];
        ResultFunction row = {
            .name = g_strdup(function->name->label),
            .share = self / total,
            .ms = findings_have_cpu_samples(findings) && ops > 0 ? self * 1e-3 / ops : NAN,
            .kernel = function->name->kind == FLAME_KERNEL,
        };
        g_array_append_val(result->functions, row);
    }
    describe_calls(tree, (const FlameFunction *)functions->data, count,
                   (ResultFunction *)result->functions->data);
}

uint32_t graph_find_thread(const Profile *profile, uint32_t stack)
{
    while (profile_stack(profile, stack)->parent != 0)
        stack = profile_stack(profile, stack)->parent;
    return stack;
}

uint32_t graph_graft(Profile *profile, uint32_t stack, uint32_t onto)
{
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(uint32_t));
    for (; profile_stack(profile, stack)->parent != 0;
         stack = profile_stack(profile, stack)->parent)
        g_array_append_val(frames, profile_stack(profile, stack)->frame);
    for (guint i = frames->len; i-- > 0;)
        onto = profile_intern_stack(profile, onto, g_array_index(frames, uint32_t, i));
    return onto;
}
