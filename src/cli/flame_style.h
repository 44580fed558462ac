/* The options of `simmer flame` that shape its picture, under flamegraph.pl's names. */
#pragma once
#include "base/error.h"
#include "flame/svg.h"

/* As they were typed; NULL where absent. */
typedef struct {
    char *title, *subtitle, *notes, *count_name, *name_type, *font;
    char *colours, *background;
    char *width, *height, *min_width, *font_size, *font_width, *total, *factor;
    gboolean inverted, negate;
} StyleOptions;

/* Checks the options, and fills in `style`, which borrows their texts. */
bool style_from_options(const StyleOptions *options, FlameStyle *style, GError **error);
