#include "flame/walk.h"

#include <string.h>

static int compare_siblings(gconstpointer a, gconstpointer b, gpointer data)
{
    const FlameTree *tree = data;
    const FlameNode *left = flame_node(tree, *(const uint32_t *)a);
    const FlameNode *right = flame_node(tree, *(const uint32_t *)b);
    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    if (tree->starts)
        return left < right ? -1 : 1;
    return strcmp(flame_name(tree, left->name)->text, flame_name(tree, right->name)->text);
}

GArray *flame_walk(const FlameTree *tree, const double *widths, double least)
{
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t node = FLAME_ROOT + 1; node < tree->nodes->len; node++)
        if (!widths || (widths[node] > 0 && widths[node] >= least))
            g_array_append_val(kept, node);
    g_array_sort_with_data(kept, compare_siblings, (gpointer)tree);

    /* One past the place in `kept` of each node's last child. */
    g_autofree uint32_t *children_end = g_new0(uint32_t, tree->nodes->len);
    const uint32_t *sorted = (const uint32_t *)kept->data;
    for (uint32_t i = 0; i < kept->len; i++)
        children_end[flame_node(tree, sorted[i])->parent] = i + 1;

    GArray *steps = g_array_sized_new(false, false, sizeof(FlameStep), kept->len + 1);
    g_autoptr(GArray) pending = g_array_set_size(g_array_new(false, true, sizeof(FlameStep)), 1);
    while (pending->len > 0) {
        FlameStep step = g_array_index(pending, FlameStep, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        g_array_append_val(steps, step);
        for (uint32_t i = children_end[step.node];
             i > 0 && flame_node(tree, sorted[i - 1])->parent == step.node; i--) {
            FlameStep child = {sorted[i - 1], step.depth + 1};
            g_array_append_val(pending, child);
        }
    }
    return steps;
}
