#include "flame/tree.h"

#include "flame/hash.h"

#include <math.h>
#include <string.h>

/* A hash table of numbers, with open addressing. Every frame that is read takes two look-ups, and a
 * GHashTable would need each name copied and NUL-ended first. */
typedef struct {
    struct Slot {
        uint32_t hash, entry; /* the number plus one, or 0 if free */
    } * slots;
    uint32_t mask, count;
} Table;

struct FlameIndex {
    GStringChunk *texts;
    Table names;
    Table children; /* of all nodes but each parent's `near_child`, which is most of them */
    GString *scratch;
    double total[FLAME_COLUMNS];
};

static Table table_new(uint32_t size)
{
    return (Table){g_new0(struct Slot, size), size - 1};
}

/* Fills the free slot at which a search ended. */
static void table_add(Table *table, struct Slot *slot, uint32_t hash, uint32_t number)
{
    *slot = (struct Slot){hash, number + 1};
    if (++table->count <= table->mask / 2)
        return;
    Table old = *table;
    *table = table_new(2 * (old.mask + 1));
    table->count = old.count;
    for (uint32_t i = 0; i <= old.mask; i++) {
        if (!old.slots[i].entry)
            continue;
        uint32_t at = old.slots[i].hash & table->mask;
        while (table->slots[at].entry)
            at = (at + 1) & table->mask;
        table->slots[at] = old.slots[i];
    }
    g_free(old.slots);
}

static FlameNode *change_node(FlameTree *tree, uint32_t node)
{
    return &g_array_index(tree->nodes, FlameNode, node);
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
    tree->index->names = table_new(256);
    tree->index->children = table_new(256);
    tree->index->scratch = g_string_new(NULL);
    add_node(tree, FLAME_ROOT, flame_intern_kind(tree, "all", FLAME_NATIVE));
    return tree;
}

FlameTree *flame_tree_new_chart(void)
{
    FlameTree *tree = flame_tree_new();
    tree->starts = g_array_set_size(g_array_new(false, true, sizeof(double)), 1);
    return tree;
}

void flame_tree_free(FlameTree *tree)
{
    if (!tree)
        return;
    g_string_chunk_free(tree->index->texts);
    g_free(tree->index->names.slots);
    g_free(tree->index->children.slots);
    g_string_free(tree->index->scratch, true);
    g_free(tree->index);
    g_array_unref(tree->names);
    g_array_unref(tree->nodes);
    g_clear_pointer(&tree->starts, g_array_unref);
    g_free(tree);
}

/* The slot that holds the name, or else the free one where it belongs. */
static struct Slot *find_name(const FlameTree *tree, const char *text, size_t length, uint32_t hash)
{
    const Table *table = &tree->index->names;
    for (uint32_t at = hash;; at++) {
        struct Slot *slot = &table->slots[at & table->mask];
        if (!slot->entry)
            return slot;
        if (slot->hash != hash)
            continue;
        const FlameName *name = flame_name(tree, slot->entry - 1);
        if (name->length == length && memcmp(name->text, text, length) == 0)
            return slot;
    }
}

static uint32_t intern_safe(FlameTree *tree, const char *text, size_t length)
{
    uint32_t hash = (uint32_t)hash_bytes(text, length);
    struct Slot *slot = find_name(tree, text, length, hash);
    if (slot->entry)
        return slot->entry - 1;
    size_t label_length;
    char *copy = g_string_chunk_insert_len(tree->index->texts, text, length);
    FlameName name = {copy, copy, NULL, length, flame_kind_of(copy, &label_length)};
    if (label_length < length)
        name.label = g_string_chunk_insert_len(tree->index->texts, text, label_length);
    table_add(&tree->index->names, slot, hash, tree->names->len);
    g_array_append_val(tree->names, name);
    return tree->names->len - 1;
}

uint32_t flame_intern(FlameTree *tree, const char *bytes, size_t length)
{
    /* Nearly all names are safe as they come, and have come before. */
    uint32_t entry = find_name(tree, bytes, length, (uint32_t)hash_bytes(bytes, length))->entry;
    if (entry)
        return entry - 1;
    GString *safe = g_string_truncate(tree->index->scratch, 0);
    flame_append_safe_name(safe, bytes, length);
    return intern_safe(tree, safe->str, safe->len);
}

uint32_t flame_intern_kind(FlameTree *tree, const char *bytes, FlameKind kind)
{
    GString *safe = g_string_truncate(tree->index->scratch, 0);
    flame_append_safe_name(safe, bytes, strlen(bytes));
    g_string_append(safe, flame_kind_suffix(kind));
    return intern_safe(tree, safe->str, safe->len);
}

void flame_set_note(FlameTree *tree, uint32_t name, const char *note)
{
    g_array_index(tree->names, FlameName, name).note =
        g_string_chunk_insert(tree->index->texts, note);
}

static uint32_t hashed_child(FlameTree *tree, uint32_t parent, uint32_t name)
{
    Table *table = &tree->index->children;
    uint32_t hash = (uint32_t)hash_word(hash_word(parent) ^ name);
    for (uint32_t at = hash;; at++) {
        struct Slot *slot = &table->slots[at & table->mask];
        if (!slot->entry) {
            table_add(table, slot, hash, tree->nodes->len);
            return add_node(tree, parent, name);
        }
        if (slot->hash != hash)
            continue;
        const FlameNode *node = flame_node(tree, slot->entry - 1);
        if (node->parent == parent && node->name == name)
            return slot->entry - 1;
    }
}

/* `near_child` is the first child or, in a chart, the one that the latest stack went through. */
uint32_t flame_child(FlameTree *tree, uint32_t parent, uint32_t name)
{
    uint32_t child = flame_node(tree, parent)->near_child;
    if (child != FLAME_ROOT && flame_node(tree, child)->name == name)
        return child;
    if (tree->starts)
        g_array_append_val(tree->starts, tree->index->total[FLAME_AFTER]);
    else if (child != FLAME_ROOT)
        return hashed_child(tree, parent, name);
    child = add_node(tree, parent, name);
    change_node(tree, parent)->near_child = child;
    return child;
}

void flame_add(FlameTree *tree, uint32_t node, FlameColumn column, double weight)
{
    change_node(tree, node)->self[column] += weight;
    tree->index->total[column] += weight;
    tree->differential |= column == FLAME_BEFORE;
    if (tree->starts)
        change_node(tree, node)->near_child = FLAME_ROOT;
}

void flame_merge(FlameTree *tree, FlameColumn column, const FlameTree *from, double scale)
{
    g_autofree uint32_t *names = g_new(uint32_t, from->names->len);
    for (uint32_t i = 0; i < from->names->len; i++)
        names[i] = intern_safe(tree, flame_name(from, i)->text, flame_name(from, i)->length);
    flame_merge_renamed(tree, column, from, scale, names);
}

void flame_merge_renamed(FlameTree *tree, FlameColumn column, const FlameTree *from, double scale,
                         const uint32_t *names)
{
    g_autofree uint32_t *nodes = g_new0(uint32_t, from->nodes->len);
    for (uint32_t i = 0; i < from->nodes->len; i++) {
        const FlameNode *node = flame_node(from, i);
        if (i != FLAME_ROOT)
            nodes[i] = flame_child(tree, nodes[node->parent], names[node->name]);
        flame_add(tree, nodes[i], column, node->self[FLAME_AFTER] * scale);
    }
}

void flame_scale(FlameTree *tree, FlameColumn column, double scale, bool whole)
{
    tree->index->total[column] = 0;
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        double *weight = &change_node(tree, i)->self[column];
        *weight = whole ? floor(*weight * scale) : *weight * scale;
        tree->index->total[column] += *weight;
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
