#include "compare/functions.h"

#include "flame/folded.h"
#include "flame/functions.h"
#include "store/files.h"
#include "store/store.h"

#include <math.h>
#include <string.h>

enum { MOST_FUNCTIONS = 50, THREAD_NAME_LENGTH = 15 };
static const FlameColumn COLUMNS[SIDES] = {FLAME_BEFORE, FLAME_AFTER};

/* A share of page faults or cache misses is no share of the cost. */
static bool samples_cpu(const cJSON *result)
{
    const cJSON *profile = json_get(result, "profile");
    const char *event = json_get_text(profile, "event");
    return !cJSON_IsFalse(json_get(profile, "clock")) || (event && strstr(event, "cycles"));
}

static char *find_stacks(const Source *source, const cJSON *result, Basis basis)
{
    g_autofree char *reports = store_directory_of(source->path);
    g_autofree char *folder = store_find_own_folder(reports, result, NULL);
    g_autofree char *name = g_strconcat(basis_graph(basis), ".folded", NULL);
    return folder ? files_find(folder, name) : NULL;
}

static FlameTree *read_launch(const Source *source, const cJSON *result, Basis basis)
{
    g_autofree char *path = find_stacks(source, result, basis);
    if (!path || !samples_cpu(result) || isnan(basis_cost(basis, result)))
        return NULL;
    g_autoptr(FlameTree) tree = flame_tree_new();
    if (!flame_read_folded_file(tree, FLAME_AFTER, path, 1, NULL) ||
        !(flame_total(tree, FLAME_AFTER) > 0))
        return NULL;
    return g_steal_pointer(&tree);
}

/* Each launch's shares are scaled to its own cost, so that the graph adds up to the mean cost. */
static FlameTree *read_side(const Source *source, const Group *group, Basis basis, unsigned *count)
{
    FlameTree *sum = flame_tree_new();
    for (guint i = 0; i < group->ok->len; i++) {
        const cJSON *result = group->ok->pdata[i];
        g_autoptr(FlameTree) tree = read_launch(source, result, basis);
        if (!tree)
            continue;
        flame_merge(sum, FLAME_AFTER, tree,
                    basis_cost(basis, result) / flame_total(tree, FLAME_AFTER));
        ++*count;
    }
    return sum;
}

/* The kernel names a thread after its program. */
static char *main_thread_name(const Group *group)
{
    g_autofree char *name = g_path_get_basename(json_get_text(group->ok->pdata[0], "bin") ?: "");
    return g_strndup(name, THREAD_NAME_LENGTH);
}

/* As flame_merge(), but the thread `from` is called `to`. Builds with different file names would
 * otherwise have no stack in common. */
static void merge_renaming(FlameTree *tree, FlameColumn column, const FlameTree *side, double scale,
                           const char *from, const char *to)
{
    g_autofree uint32_t *twins = g_new0(uint32_t, side->nodes->len);
    for (uint32_t i = FLAME_ROOT + 1; i < side->nodes->len; i++) {
        const FlameNode *node = flame_node(side, i);
        const char *name = flame_name(side, node->name)->text;
        if (node->parent == FLAME_ROOT && strcmp(name, from) == 0)
            name = to;
        twins[i] = flame_child(tree, twins[node->parent], flame_intern(tree, name, strlen(name)));
        flame_add(tree, twins[i], column, node->self[FLAME_AFTER] * scale);
    }
}

FlameTree *functions_read_tree(const Pair *pair, Basis basis, const Source sources[SIDES])
{
    g_autoptr(FlameTree) tree = flame_tree_new();
    g_autofree char *new_thread = main_thread_name(&pair->sides[SIDE_NEW]);
    for (Side side = 0; side < SIDES; side++) {
        unsigned count = 0;
        g_autoptr(FlameTree) sum = read_side(&sources[side], &pair->sides[side], basis, &count);
        if (count == 0)
            return NULL;
        g_autofree char *thread = main_thread_name(&pair->sides[side]);
        merge_renaming(tree, COLUMNS[side], sum, 1.0 / count, thread, new_thread);
    }
    return g_steal_pointer(&tree);
}

static GHashTable *new_totals(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

static void add_cost(GHashTable *totals, const char *name, Side side, double ms)
{
    if (!name || !(ms > 0 && isfinite(ms)))
        return;
    FunctionChange *change = g_hash_table_lookup(totals, name);
    if (!change) {
        change = g_new0(FunctionChange, 1);
        change->name = (char *)name;
        g_hash_table_insert(totals, change->name, change);
    }
    change->ms[side] += ms;
}

static int by_falling(double a, double b, const FunctionChange *first, const FunctionChange *second)
{
    return a != b ? (a < b) - (a > b) : strcmp(first->name, second->name);
}

static int by_size(const void *a, const void *b)
{
    return by_falling(fabs(function_delta_ms(a)), fabs(function_delta_ms(b)), a, b);
}

static int by_rise(const void *a, const void *b)
{
    return by_falling(function_delta_ms(a), function_delta_ms(b), a, b);
}

static void clear_change(void *change)
{
    g_free(((FunctionChange *)change)->name);
}

static GArray *rank(GHashTable *totals)
{
    GArray *changes = g_array_new(false, false, sizeof(FunctionChange));
    g_array_set_clear_func(changes, clear_change);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, totals);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        FunctionChange change = *(FunctionChange *)value;
        change.name = g_strdup(change.name);
        g_array_append_val(changes, change);
    }
    g_array_sort(changes, by_size);
    g_array_set_size(changes, MIN(changes->len, MOST_FUNCTIONS));
    g_array_sort(changes, by_rise);
    return changes;
}

GArray *functions_rank_tree(const FlameTree *tree)
{
    g_autoptr(GHashTable) totals = new_totals();
    g_autoptr(GArray) functions = flame_functions(tree);
    for (guint i = 0; i < functions->len; i++) {
        const FlameFunction *function = &g_array_index(functions, FlameFunction, i);
        for (Side side = 0; side < SIDES; side++)
            add_cost(totals, function->name->label, side, function->self[COLUMNS[side]]);
    }
    return rank(totals);
}

static bool lists_functions(const cJSON *result, Basis basis)
{
    return cJSON_GetArraySize(json_get(result, "functions")) > 0 && samples_cpu(result) &&
           !isnan(basis_cost(basis, result));
}

static bool add_lines(GHashTable *totals, const Group *group, Basis basis, Side side)
{
    unsigned count = 0;
    for (guint i = 0; i < group->ok->len; i++)
        count += lists_functions(group->ok->pdata[i], basis);
    for (guint i = 0; i < group->ok->len; i++) {
        const cJSON *result = group->ok->pdata[i], *function;
        if (!lists_functions(result, basis))
            continue;
        cJSON_ArrayForEach (function, json_get(result, "functions"))
            add_cost(totals, json_get_text(function, "name"), side,
                     json_get_number(function, "share") * basis_cost(basis, result) / count);
    }
    return count > 0;
}

GArray *functions_rank_lines(const Pair *pair, Basis basis)
{
    g_autoptr(GHashTable) totals = new_totals();
    if (!add_lines(totals, &pair->sides[SIDE_BASE], basis, SIDE_BASE) ||
        !add_lines(totals, &pair->sides[SIDE_NEW], basis, SIDE_NEW))
        g_hash_table_remove_all(totals);
    return rank(totals);
}
