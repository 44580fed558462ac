/* Folded stacks: "outer;inner WEIGHT" lines, or "outer;inner BEFORE AFTER" in a differential. */
#pragma once
#include "flame/lines.h"
#include "flame/tree.h"

enum { FLAME_DEEPEST_STACK = 1000000 };

typedef struct {
    bool two_columns;
    bool reverse;  /* take each stack from its innermost frame */
    bool verbatim; /* a program wrote it: no line is a comment, and names keep their spaces */
} FlameFolding;

/* How many weights end the line: 0, 1 or 2; or -1 for a blank line or a comment. */
int flame_count_columns(const FlameLine *line);

/* Adds the stacks to `tree`, and rejects the other lines. Returns how many it added. */
size_t flame_read_folded(FlameTree *tree, FlameLines *lines, FlameFolding folding);

/* Adds a file that flame_write_folded() wrote to `column` of `tree`, each weight times `scale`.
 * Fails, and adds nothing, if the file cannot be read or holds a line that is not a stack. */
bool flame_read_folded_file(FlameTree *tree, FlameColumn column, const char *path, double scale,
                            GError **error);

/* The length of `text` less the weight that ends it and the blanks before that, or -1 if it does
 * not end in a blank and a weight. */
ptrdiff_t flame_split_weight(const char *text, size_t length, double *weight);

/* Appends a line for each stack that has weight, in the order of their frames' names. An innermost
 * frame such as "worker 1" would be taken for a second column, so that name becomes "worker_1". */
void flame_write_folded(const FlameTree *tree, GString *out);
/* Gives the same text to `take` a piece at a time, for a file that may be larger than all the rest
 * of a program's memory. Stops, and returns false, once `take` does. */
bool flame_stream_folded(const FlameTree *tree, bool take(const GString *piece, void *context),
                         void *context);
