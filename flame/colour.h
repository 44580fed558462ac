/* The colours of boxes, as 0xRRGGBB. All are light enough for black text. */
#pragma once
#include "flame/name.h"

#include <stdint.h>

/* A class of frames, whose shades run between two colours. */
typedef struct {
    const char *title; /* for the legend, or NULL */
    const uint32_t *ends;
} FlameSwatch;

/* "kind", the default, and then the palettes that flamegraph.pl has. NULL-ended. */
extern const char *const FLAME_PALETTES[];

/* The class of a frame in one of those palettes; NULL is the default. */
FlameSwatch flame_swatch(const char *palette, const char *label, FlameKind kind);
/* The shade of `label`, which depends on nothing else; with NULL, the middle shade. */
uint32_t flame_shade(FlameSwatch swatch, const char *label);
/* Both steps in the default palette. */
uint32_t flame_colour(const char *label, FlameKind kind);

/* From blue at -1, through grey, to red at 1. */
uint32_t flame_change_colour(double change);
