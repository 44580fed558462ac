#include "flame/functions.h"

#include <string.h>

static int compare_functions(gconstpointer a, gconstpointer b)
{
    const FlameFunction *left = a, *right = b;
    if (left->self[FLAME_AFTER] != right->self[FLAME_AFTER])
        return left->self[FLAME_AFTER] > right->self[FLAME_AFTER] ? -1 : 1;
    return strcmp(left->name->text, right->name->text);
}

GArray *flame_functions(const FlameTree *tree)
{
    g_autofree FlameFunction *all = g_new0(FlameFunction, tree->names->len);
    g_autofree FlameFunction **owners = g_new0(FlameFunction *, tree->nodes->len);
    for (uint32_t i = FLAME_ROOT + 1; i < tree->nodes->len; i++) {
        const FlameNode *node = flame_node(tree, i);
        if (node->parent == FLAME_ROOT)
            continue;
        bool inherits = flame_name(tree, node->name)->kind == FLAME_INLINED && owners[node->parent];
        owners[i] = inherits ? owners[node->parent] : &all[node->name];
        for (FlameColumn column = 0; column < FLAME_COLUMNS; column++)
            owners[i]->self[column] += node->self[column];
    }
    GArray *functions = g_array_new(false, false, sizeof(FlameFunction));
    for (uint32_t name = 0; name < tree->names->len; name++) {
        all[name].name = flame_name(tree, name);
        if (all[name].self[FLAME_AFTER] > 0 || all[name].self[FLAME_BEFORE] > 0)
            g_array_append_val(functions, all[name]);
    }
    g_array_sort(functions, compare_functions);
    return functions;
}
