/* Weighted stacks as a tree. Nodes and names are numbered from 0, and a parent's number is lower
 * than its children's, so a plain loop can walk a tree of any depth. */
#pragma once
#include "flame/name.h"

#include <stdint.h>

enum { FLAME_ROOT = 0 }; /* the empty stack */

/* A plain graph has only FLAME_AFTER. */
typedef enum { FLAME_AFTER, FLAME_BEFORE, FLAME_COLUMNS } FlameColumn;

typedef struct {
    const char *text;  /* safe, with the suffix of its kind */
    const char *label; /* without the suffix */
    const char *note;  /* for tooltips, or NULL */
    uint32_t length;   /* of `text` */
    FlameKind kind;
} FlameName;

typedef struct {
    uint32_t parent, name;
    uint32_t near_child; /* private: the child that is found without hashing */
    double self[FLAME_COLUMNS];
} FlameNode;

typedef struct {
    GArray *names;     /* of FlameName */
    GArray *nodes;     /* of FlameNode */
    GArray *starts;    /* in a chart, of double: the weight that came before each node; else NULL */
    bool differential; /* set by adding to FLAME_BEFORE */
    struct FlameIndex *index;
} FlameTree;

FlameTree *flame_tree_new(void);
/* A flame chart keeps stacks in the order they were added, and merges only neighbours. */
FlameTree *flame_tree_new_chart(void);
void flame_tree_free(FlameTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlameTree, flame_tree_free)

/* The number of a name, given as any bytes, with its suffix if it has one. */
uint32_t flame_intern(FlameTree *tree, const char *bytes, size_t length);
/* The same for NUL-ended bytes without a suffix, which get that of `kind`. */
uint32_t flame_intern_kind(FlameTree *tree, const char *bytes, FlameKind kind);
/* Adds a line to the tooltips of a name. Copies `note`. */
void flame_set_note(FlameTree *tree, uint32_t name, const char *note);

/* The child of `parent` with that name, added if need be. */
uint32_t flame_child(FlameTree *tree, uint32_t parent, uint32_t name);
/* Adds to a node's own weight. `weight` is finite and not negative. */
void flame_add(FlameTree *tree, uint32_t node, FlameColumn column, double weight);
/* Adds the FLAME_AFTER weights of `from`, times `scale`, to `column` of `tree`. */
void flame_merge(FlameTree *tree, FlameColumn column, const FlameTree *from, double scale);

/* The same, where `names` gives the number in `tree` for each name of `from`. */
void flame_merge_renamed(FlameTree *tree, FlameColumn column, const FlameTree *from, double scale,
                         const uint32_t *names);

/* Multiplies the weights in `column`, and with `whole` drops their fractions. Not for a chart. */
void flame_scale(FlameTree *tree, FlameColumn column, double scale, bool whole);

/* The weight of the whole tree. */
double flame_total(const FlameTree *tree, FlameColumn column);
/* Each node's weight with that of its descendants. The caller frees the array. */
double *flame_node_totals(const FlameTree *tree, FlameColumn column);
/* Fills `names` (of uint32_t) with the stack that ends at `node`, innermost first. */
void flame_stack(const FlameTree *tree, uint32_t node, GArray *names);

static inline const FlameNode *flame_node(const FlameTree *tree, uint32_t node)
{
    return &g_array_index(tree->nodes, FlameNode, node);
}

static inline const FlameName *flame_name(const FlameTree *tree, uint32_t name)
{
    return &g_array_index(tree->names, FlameName, name);
}
