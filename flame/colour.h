/* The colours of boxes, as 0xRRGGBB. All are light enough for black text. */
#pragma once
#include "flame/name.h"

#include <stdint.h>

/* The hue shows the kind, and the shade depends on `label` alone. */
uint32_t flame_colour(const char *label, FlameKind kind);
