#include "flame/walk.h"

#include <stdlib.h>
#include <string.h>

/* The children of node n are nodes[first[n]] up to, but without, nodes[first[n + 1]]. */
typedef struct {
    uint32_t *first, *nodes;
} Children;

static bool is_kept(const double *widths, double least, uint32_t node)
{
    return !widths || (widths[node] > 0 && widths[node] >= least);
}

/* In the order in which they were added. */
static Children list_children(const FlameTree *tree, const double *widths, double least)
{
    uint32_t count = tree->nodes->len, *first = g_new0(uint32_t, count + 1);
    for (uint32_t node = FLAME_ROOT + 1; node < count; node++)
        first[flame_node(tree, node)->parent] += is_kept(widths, least, node);
    for (uint32_t node = 0; node < count; node++)
        first[node + 1] += first[node];
    uint32_t *nodes = g_new(uint32_t, first[count] + 1);
    for (uint32_t node = count - 1; node > FLAME_ROOT; node--)
        if (is_kept(widths, least, node))
            nodes[--first[flame_node(tree, node)->parent]] = node;
    return (Children){first, nodes};
}

static int compare_names(const void *left, const void *right, void *tree)
{
    return strcmp(flame_name(tree, flame_node(tree, *(const uint32_t *)left)->name)->text,
                  flame_name(tree, flame_node(tree, *(const uint32_t *)right)->name)->text);
}

GArray *flame_walk(const FlameTree *tree, const double *widths, double least)
{
    Children children = list_children(tree, widths, least);
    uint32_t most = children.first[tree->nodes->len] + 1, taken = 0, waiting = 1;
    GArray *steps = g_array_set_size(g_array_new(false, false, sizeof(FlameStep)), most);
    g_autofree FlameStep *pending = g_new0(FlameStep, most);
    while (waiting > 0) {
        FlameStep step = g_array_index(steps, FlameStep, taken++) = pending[--waiting];
        uint32_t *nodes = children.nodes + children.first[step.node];
        uint32_t count = children.first[step.node + 1] - children.first[step.node];
        if (count > 1 && !tree->starts)
            qsort_r(nodes, count, sizeof *nodes, compare_names, (void *)tree);
        while (count > 0)
            pending[waiting++] = (FlameStep){nodes[--count], step.depth + 1};
    }
    g_free(children.first);
    g_free(children.nodes);
    return g_array_set_size(steps, taken);
}
