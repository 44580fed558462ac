/* Folded stacks: "outer;inner WEIGHT" lines, or "outer;inner BEFORE AFTER" in a differential. */
#pragma once
#include "flame/tree.h"

/* Adds a file of one-column stacks, such as a launch's, to `column` of `tree`, each weight times
 * `scale`. Fails if the file cannot be read, or holds a line that is not a stack. */
bool flame_read_folded_file(FlameTree *tree, FlameColumn column, const char *path, double scale,
                            GError **error);

/* Appends a line for each stack that has weight, in a fixed order. Whole weights are written as
 * integers. An innermost frame such as "worker 1" would be taken for a second column, so that name
 * is written as "worker_1". */
void flame_write_folded(const FlameTree *tree, GString *out);
