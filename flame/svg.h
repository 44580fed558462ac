/* Draws a tree as a standalone SVG. */
#pragma once
#include "flame/tree.h"

/* A member left at zero takes its default. Texts may be any bytes. */
typedef struct {
    const char *title, *subtitle;
    /* Tooltips give a box's share, and its weight times `scale` in `unit`. For weights in
     * microseconds over N ops, that is 0.001 / N and "ms/op". The defaults are 1 and "samples". */
    double scale;
    const char *unit;
    bool inverted; /* the root at the top */
} FlameStyle;

/* Appends the document. In a differential tree, a box is as wide as its FLAME_AFTER weight, or its
 * FLAME_BEFORE weight if it has vanished, and its colour shows how its own weight changed. */
void flame_write_svg(const FlameTree *tree, const FlameStyle *style, GString *out);
