#include "analyse/launch/timeline.h"

#include "analyse/launch/attribution.h"
#include "analyse/launch/graphs.h"
#include "analyse/launch/timeline_lanes.h"
#include "flame/number.h"

#include <math.h>

enum { MOST_EVEN_SLICES = 200, MOST_SPANS_WITH_EDGES = 20 };
static const double SHORTEST_SLICE_S = 0.02;

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A round length, so that a span that a reader types falls on the edges of slices. */
static double choose_slice_length(double wall_s)
{
    double least = fmax(wall_s / MOST_EVEN_SLICES, SHORTEST_SLICE_S);
    double power = pow(10, floor(log10(least))), digit = least / power - 1e-9;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

/* Even slices, cut again where the settled spans begin and end. */
static GArray *cut_slices(double wall_s, const GArray *settled)
{
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(double));
    double length = choose_slice_length(wall_s);
    for (int i = 1; (i + 0.5) * length < wall_s; i++)
        g_array_append_val(edges, (double){i * length});
    g_array_append_val(edges, wall_s);
    for (guint i = 0; settled->len <= MOST_SPANS_WITH_EDGES && i < settled->len; i++) {
        g_array_append_val(edges, g_array_index(settled, Span, i).t0);
        g_array_append_val(edges, g_array_index(settled, Span, i).t1);
    }
    g_array_sort(edges, compare_numbers);

    GArray *slices = g_array_new(false, false, sizeof(Span));
    Span slice = {0};
    for (guint i = 0; i < edges->len; i++) {
        slice.t1 = g_array_index(edges, double, i);
        if (slice.t1 - slice.t0 > SHORTEST_SLICE_S / 100 || (i + 1 == edges->len && !slices->len)) {
            g_array_append_val(slices, slice);
            slice.t0 = slice.t1;
        }
    }
    return slices;
}

static cJSON *describe_edges(const GArray *slices)
{
    cJSON *edges = cJSON_CreateArray();
    cJSON_AddItemToArray(edges, cJSON_CreateNumber(0));
    for (guint i = 0; i < slices->len; i++)
        cJSON_AddItemToArray(edges, json_new_number(g_array_index(slices, Span, i).t1, 4));
    return edges;
}

/* cJSON would take a node and a round trip through strtod for each of up to a million numbers. */
static void append_pair(GString *list, int64_t first, int64_t second)
{
    flame_append_fixed(list->len > 1 ? g_string_append_c(list, ',') : list, (double)first, 0);
    flame_append_fixed(g_string_append_c(list, ','), (double)second, 0);
}

static cJSON *end_list(GString *list)
{
    cJSON *raw = cJSON_CreateRaw(g_string_append_c(list, ']')->str);
    g_string_free(list, true);
    return raw;
}

static bool is_settled(Span slice, const GArray *settled)
{
    double middle = (slice.t0 + slice.t1) / 2;
    for (guint i = 0; i < settled->len; i++) {
        if (middle >= g_array_index(settled, Span, i).t0 &&
            middle < g_array_index(settled, Span, i).t1)
            return true;
    }
    return false;
}

/* The settled slices are weighed together, so that they add up to the settled graph. */
static void weigh_slices(const Findings *findings, const GArray *slices, bool wanted, GArray *all)
{
    const GArray *settled = findings->settled;
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Span));
    g_autofree size_t *slice_of_span = g_new(size_t, slices->len);
    for (guint i = 0; i < slices->len; i++) {
        if (is_settled(g_array_index(slices, Span, i), settled) == wanted) {
            slice_of_span[spans->len] = i;
            g_array_append_val(spans, g_array_index(slices, Span, i));
        }
    }
    bool exact = wanted && spans->len > 0 && settled->len <= MOST_SPANS_WITH_EDGES;
    g_autoptr(GArray) weights = graph_weigh(findings, (const Span *)spans->data, spans->len,
                                            exact ? findings->score.settled_cpu_s : NAN);
    for (guint i = 0; i < weights->len; i++) {
        StackWeight *each = &g_array_index(weights, StackWeight, i);
        each->span = slice_of_span[each->span];
    }
    g_array_append_vals(all, weights->data, weights->len);
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The positions in `weights`, slice by slice. Those of slice n end before the place `ends[n]`. */
static uint32_t *order_by_slice(const GArray *weights, size_t slice_count, uint32_t *ends)
{
    EACH (const StackWeight, each, weights)
        ends[each->span + 1]++;
    for (size_t slice = 0; slice < slice_count; slice++)
        ends[slice + 1] += ends[slice];
    uint32_t *order = g_new(uint32_t, weights->len);
    for (guint i = 0; i < weights->len; i++)
        order[ends[g_array_index(weights, StackWeight, i).span]++] = i;
    return order;
}

/* `weights` as one list for each slice, by stack. A stack's index is one less than its id. */
static cJSON *describe_slices(const GArray *weights, size_t slice_count, size_t stack_count,
                              double scale)
{
    g_autofree uint32_t *ends = g_new0(uint32_t, slice_count + 1);
    g_autofree uint32_t *order = order_by_slice(weights, slice_count, ends);
    g_autofree double *sums = g_new0(double, stack_count);
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(uint32_t));
    cJSON *lists = cJSON_CreateArray();
    for (size_t slice = 0, at = 0; slice < slice_count; slice++) {
        for (g_array_set_size(stacks, 0); at < ends[slice]; at++) {
            const StackWeight *each = &g_array_index(weights, StackWeight, order[at]);
            if (sums[each->stack] == 0)
                g_array_append_val(stacks, each->stack);
            sums[each->stack] += each->weight;
        }
        g_array_sort(stacks, compare_ids);
        GString *list = g_string_new("[");
        EACH (const uint32_t, stack, stacks) {
            if (llround(sums[*stack] * scale) > 0)
                append_pair(list, (int64_t)*stack - 1, llround(sums[*stack] * scale));
            sums[*stack] = 0;
        }
        cJSON_AddItemToArray(lists, end_list(list));
    }
    return lists;
}

/* The profile tells a function's tiers apart, but a graph does not. This merges the stacks that
 * read the same, and gives `weights` their numbers in the tree that it returns. */
static FlameTree *merge_by_name(const Profile *profile, GArray *weights)
{
    FlameTree *tree = flame_tree_new();
    g_autofree uint32_t *name_of = g_new(uint32_t, profile->frames->len);
    for (guint i = 0; i < profile->frames->len; i++)
        name_of[i] = graph_intern_frame(tree, &g_array_index(profile->frames, ProfileFrame, i));
    g_autofree uint32_t *node_of = g_new0(uint32_t, profile->stacks->len);
    for (uint32_t stack = 1; stack < profile->stacks->len; stack++) {
        const ProfileStack *link = profile_stack(profile, stack);
        node_of[stack] = flame_child(tree, node_of[link->parent], name_of[link->frame]);
    }
    EACH (StackWeight, each, weights)
        each->stack = node_of[each->stack];
    return tree;
}

static void describe_stacks(const FlameTree *tree, cJSON *timeline)
{
    cJSON *frames = json_set(timeline, "frames", cJSON_CreateArray());
    for (guint i = 0; i < tree->names->len; i++)
        cJSON_AddItemToArray(frames, cJSON_CreateString(flame_name(tree, i)->text));
    GString *stacks = g_string_new("[");
    for (uint32_t i = 1; i < tree->nodes->len; i++)
        append_pair(stacks, (int64_t)flame_node(tree, i)->parent - 1, flame_node(tree, i)->name);
    json_set(timeline, "stacks", end_list(stacks));
}

cJSON *timeline_make(const Findings *findings)
{
    g_autoptr(GArray) slices =
        cut_slices(recording_last_tick(findings->recording).t, findings->settled);
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(StackWeight));
    if (findings->profile) {
        weigh_slices(findings, slices, false, weights);
        weigh_slices(findings, slices, true, weights);
    }
    cJSON *timeline = cJSON_CreateObject();
    json_set_number(timeline, "schema", 1, 0);
    json_set(timeline, "edges", describe_edges(slices));
    timeline_add_lanes(timeline, findings, slices, weights);
    if (findings->profile) {
        g_autoptr(FlameTree) tree = merge_by_name(findings->profile, weights);
        describe_stacks(tree, timeline);
        json_set(
            timeline, "slices",
            describe_slices(weights, slices->len, tree->nodes->len, graph_folded_scale(findings)));
    }
    return timeline;
}
