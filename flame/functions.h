/* A tree's weights by function. */
#pragma once
#include "flame/tree.h"

typedef struct {
    const FlameName *name;       /* the tree's own; valid until a name is added to it */
    double self[FLAME_COLUMNS];  /* of the stacks that end in it */
    double total[FLAME_COLUMNS]; /* of the stacks that hold it, once each however it recurses */
} FlameFunction;

/* Lists (of FlameFunction) each name that has weight, by falling self weight. The first `skip`
 * frames of each stack are not functions: 1 leaves out the threads of a launch. */
GArray *flame_functions(const FlameTree *tree, unsigned skip);
