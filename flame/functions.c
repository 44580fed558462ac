#include "flame/functions.h"

#include "flame/walk.h"

#include <string.h>

static int compare_functions(gconstpointer a, gconstpointer b)
{
    const FlameFunction *left = a, *right = b;
    if (left->self[FLAME_AFTER] != right->self[FLAME_AFTER])
        return left->self[FLAME_AFTER] > right->self[FLAME_AFTER] ? -1 : 1;
    return strcmp(left->name->text, right->name->text);
}

static void add_column(const FlameTree *tree, const GArray *steps, unsigned skip,
                       FlameColumn column, FlameFunction *functions)
{
    g_autofree double *totals = flame_node_totals(tree, column);
    g_autofree uint32_t *path = g_new(uint32_t, steps->len); /* the name at each depth */
    g_autofree uint32_t *outermost = g_new0(uint32_t, tree->names->len); /* depth of each name */
    for (guint i = 0; i < steps->len; i++) {
        FlameStep step = g_array_index(steps, FlameStep, i);
        if (step.depth <= skip)
            continue;
        const FlameNode *node = flame_node(tree, step.node);
        uint32_t outer = outermost[node->name];
        path[step.depth] = node->name;
        functions[node->name].self[column] += node->self[column];
        if (outer == 0 || outer >= step.depth || path[outer] != node->name) {
            outermost[node->name] = step.depth;
            functions[node->name].total[column] += totals[step.node];
        }
    }
}

GArray *flame_functions(const FlameTree *tree, unsigned skip)
{
    g_autoptr(GArray) steps = flame_walk(tree, NULL, 0);
    g_autofree FlameFunction *all = g_new0(FlameFunction, tree->names->len);
    add_column(tree, steps, skip, FLAME_AFTER, all);
    if (tree->differential)
        add_column(tree, steps, skip, FLAME_BEFORE, all);
    GArray *functions = g_array_new(false, false, sizeof(FlameFunction));
    for (uint32_t name = 0; name < tree->names->len; name++) {
        all[name].name = flame_name(tree, name);
        if (all[name].total[FLAME_AFTER] > 0 || all[name].total[FLAME_BEFORE] > 0)
            g_array_append_val(functions, all[name]);
    }
    g_array_sort(functions, compare_functions);
    return functions;
}
