#include "flame/tree.h"

#include <string.h>

struct FlameIndex {
    GStringChunk *texts;
    GHashTable *names;    /* text to number */
    GHashTable *children; /* parent and name to node */
    GArray *open_child;   /* in a chart, of uint32_t */
    GString *scratch;
    double total[FLAME_COLUMNS];
};

static guint hash_pair(gconstpointer key)
{
    return (guint)(((uint64_t)(uintptr_t)key * 0x9E3779B97F4A7C15U) >> 32);
}

static uint32_t add_node(FlameTree *tree, uint32_t parent, uint32_t name)
{
    FlameNode node = {.parent = parent, .name = name};
    g_array_append_val(tree->nodes, node);
    return tree->nodes->len - 1;
}

FlameTree *flame_tree_new(void)
{
    FlameTree *tree = g_new0(FlameTree, 1);
    tree->names = g_array_new(false, false, sizeof(FlameName));
    tree->nodes = g_array_new(false, false, sizeof(FlameNode));
    tree->index = g_new0(struct FlameIndex, 1);
    tree->index->texts = g_string_chunk_new(1 << 16);
    tree->index->names = g_hash_table_new(g_str_hash, g_str_equal);
    tree->index->children = g_hash_table_new(hash_pair, NULL);
    tree->index->open_child = g_array_new(false, true, sizeof(uint32_t));
    tree->index->scratch = g_string_new(NULL);
    add_node(tree, FLAME_ROOT, flame_intern_kind(tree, "all", FLAME_NATIVE));
    return tree;
}

FlameTree *flame_tree_new_chart(void)
{
    FlameTree *tree = flame_tree_new();
    tree->starts = g_array_set_size(g_array_new(false, true, sizeof(double)), 1);
    g_array_set_size(tree->index->open_child, 1);
    return tree;
}

void flame_tree_free(FlameTree *tree)
{
    if (!tree)
        return;
    g_string_chunk_free(tree->index->texts);
    g_hash_table_unref(tree->index->names);
    g_hash_table_unref(tree->index->children);
    g_array_unref(tree->index->open_child);
    g_string_free(tree->index->scratch, true);
    g_free(tree->index);
    g_array_unref(tree->names);
    g_array_unref(tree->nodes);
    g_clear_pointer(&tree->starts, g_array_unref);
    g_free(tree);
}

static uint32_t intern_safe(FlameTree *tree, const char *text)
{
    gpointer number;
    if (g_hash_table_lookup_extended(tree->index->names, text, NULL, &number))
        return GPOINTER_TO_UINT(number);
    size_t label_length;
    char *copy = g_string_chunk_insert(tree->index->texts, text);
    FlameName name = {.text = copy, .label = copy, .kind = flame_kind_of(text, &label_length)};
    if (text[label_length])
        name.label = g_string_chunk_insert_len(tree->index->texts, text, label_length);
    g_hash_table_insert(tree->index->names, copy, GUINT_TO_POINTER(tree->names->len));
    g_array_append_val(tree->names, name);
    return tree->names->len - 1;
}

uint32_t flame_intern(FlameTree *tree, const char *bytes, size_t length)
{
    GString *safe = g_string_truncate(tree->index->scratch, 0);
    flame_append_safe_name(safe, bytes, length);
    return intern_safe(tree, safe->str);
}

uint32_t flame_intern_kind(FlameTree *tree, const char *bytes, FlameKind kind)
{
    GString *safe = g_string_truncate(tree->index->scratch, 0);
    flame_append_safe_name(safe, bytes, strlen(bytes));
    return intern_safe(tree, g_string_append(safe, flame_kind_suffix(kind))->str);
}

void flame_set_note(FlameTree *tree, uint32_t name, const char *note)
{
    g_array_index(tree->names, FlameName, name).note =
        g_string_chunk_insert(tree->index->texts, note);
}

static uint32_t chart_child(FlameTree *tree, uint32_t parent, uint32_t name)
{
    GArray *open = tree->index->open_child;
    uint32_t child = g_array_index(open, uint32_t, parent);
    if (child != FLAME_ROOT && flame_node(tree, child)->name == name)
        return child;
    child = g_array_index(open, uint32_t, parent) = add_node(tree, parent, name);
    g_array_set_size(open, child + 1);
    g_array_append_val(tree->starts, tree->index->total[FLAME_AFTER]);
    return child;
}

uint32_t flame_child(FlameTree *tree, uint32_t parent, uint32_t name)
{
    if (tree->starts)
        return chart_child(tree, parent, name);
    gpointer key = (gpointer)((uintptr_t)parent << 32 | name);
    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(tree->index->children, key));
    if (child == FLAME_ROOT) {
        child = add_node(tree, parent, name);
        g_hash_table_insert(tree->index->children, key, GUINT_TO_POINTER(child));
    }
    return child;
}

uint32_t flame_path(FlameTree *tree, const char *const *names)
{
    uint32_t node = FLAME_ROOT;
    for (; *names; names++)
        node = flame_child(tree, node, flame_intern(tree, *names, strlen(*names)));
    return node;
}

void flame_add(FlameTree *tree, uint32_t node, FlameColumn column, double weight)
{
    g_array_index(tree->nodes, FlameNode, node).self[column] += weight;
    tree->index->total[column] += weight;
    tree->differential |= column == FLAME_BEFORE;
    if (tree->starts)
        g_array_index(tree->index->open_child, uint32_t, node) = FLAME_ROOT;
}

void flame_merge(FlameTree *tree, FlameColumn column, const FlameTree *from, double scale)
{
    g_autofree uint32_t *names = g_new(uint32_t, from->names->len);
    for (uint32_t i = 0; i < from->names->len; i++)
        names[i] = intern_safe(tree, flame_name(from, i)->text);
    g_autofree uint32_t *nodes = g_new0(uint32_t, from->nodes->len);
    for (uint32_t i = 0; i < from->nodes->len; i++) {
        const FlameNode *node = flame_node(from, i);
        if (i != FLAME_ROOT)
            nodes[i] = flame_child(tree, nodes[node->parent], names[node->name]);
        flame_add(tree, nodes[i], column, node->self[FLAME_AFTER] * scale);
    }
}

double flame_total(const FlameTree *tree, FlameColumn column)
{
    return tree->index->total[column];
}

double *flame_node_totals(const FlameTree *tree, FlameColumn column)
{
    double *totals = g_new0(double, tree->nodes->len);
    for (uint32_t i = tree->nodes->len - 1; i != FLAME_ROOT; i--) {
        totals[i] += flame_node(tree, i)->self[column];
        totals[flame_node(tree, i)->parent] += totals[i];
    }
    totals[FLAME_ROOT] += flame_node(tree, FLAME_ROOT)->self[column];
    return totals;
}

void flame_stack(const FlameTree *tree, uint32_t node, GArray *names)
{
    g_array_set_size(names, 0);
    for (; node != FLAME_ROOT; node = flame_node(tree, node)->parent)
        g_array_append_val(names, flame_node(tree, node)->name);
}
