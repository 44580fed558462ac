/* The boxes of a picture, with their labels and tooltips. */
#include "flame/label.h"
#include "flame/number.h"
#include "flame/picture.h"
#include "flame/put.h"

#include <math.h>
#include <string.h>

enum { LABEL_INSET = 3, SHORTEST_LABEL = 3 };

/* Safe text has no control characters, which leaves these. g_markup_escape_text() decodes every
 * letter, and took a quarter of the time to draw C++. */
char *picture_escape_safe(const char *text)
{
    static const char SIGNS[] = "<>&'\"";
    static const char *const ENTITIES[] = {"&lt;", "&gt;", "&amp;", "&apos;", "&quot;"};
    GString *escaped = g_string_sized_new(strlen(text) * 3 / 2);
    while (*text) {
        size_t plain = strcspn(text, SIGNS);
        put_bytes(escaped, text, plain);
        text += plain;
        if (*text)
            put(escaped, ENTITIES[strchr(SIGNS, *text++) - SIGNS]);
    }
    return g_string_free(escaped, false);
}

char *picture_escape(const char *bytes)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    if (bytes)
        flame_append_safe_text(safe, bytes, strlen(bytes));
    return picture_escape_safe(safe->str);
}

static uint32_t frame_number(const Picture *picture, const FlameBox *box)
{
    return picture->frame_of[flame_node(picture->tree, box->node)->name];
}

static const PictureFrame *frame_of(const Picture *picture, const FlameBox *box)
{
    return &g_array_index(picture->frames, PictureFrame, frame_number(picture, box));
}

static bool has_vanished(const FlameBox *box)
{
    return box->total[FLAME_AFTER] == 0;
}

static void append_colour(GString *out, uint32_t colour)
{
    g_string_append_c(out, '#');
    for (int shift = 20; shift >= 0; shift -= 4)
        g_string_append_c(out, "0123456789abcdef"[colour >> shift & 0xf]);
}

static void append_fill(const Picture *picture, const FlameBox *box, GString *out)
{
    uint32_t colour = frame_of(picture, box)->colour;
    if (picture->tree->differential) {
        BoxChange own = picture->changes[box->node];
        double change = own.is_coloured ? own.amount / picture->most_change : 0;
        colour = flame_change_colour(picture->style.negate ? -change : change);
    }
    append_colour(out, colour);
}

static void append_amount_and_share(const Picture *picture, const char *sign, double weight,
                                    GString *out)
{
    put(out, sign);
    flame_append_quantity(out, weight * picture->style.scale, picture->unit);
    put(out, ", ");
    put(out, sign);
    flame_append_fixed(out, 100 * weight / picture->total, 2);
    g_string_append_c(out, '%');
}

/* What a tooltip says in brackets. */
static void append_figures(const Picture *picture, const FlameBox *box, GString *out)
{
    if (has_vanished(box))
        put(out, "vanished");
    else
        append_amount_and_share(picture, "", box->total[FLAME_AFTER], out);
    if (!picture->tree->differential)
        return;
    put(out, box->total[FLAME_BEFORE] > 0 ? "; was " : "; new");
    if (box->total[FLAME_BEFORE] > 0)
        flame_append_quantity(out, box->total[FLAME_BEFORE] * picture->style.scale, picture->unit);
    BoxChange own = picture->changes[box->node];
    if (own.amount != 0) {
        put(out, "; self ");
        append_amount_and_share(picture, own.amount > 0 ? "+" : "", own.amount, out);
        put(out, own.is_coloured ? "" : ", within the noise");
    }
}

static inline void append_attribute(GString *out, const char *start, double value, int decimals)
{
    put(out, start);
    flame_append_fixed(out, value, decimals);
    g_string_append_c(out, '"');
}

int picture_columns(const Picture *picture, double weight)
{
    const FlameStyle *style = &picture->style;
    double width = weight / picture->span * (style->width - 2 * PICTURE_MARGIN);
    double columns = (width - 2 * LABEL_INSET) / (style->font_size * style->font_width);
    return columns >= SHORTEST_LABEL ? (int)MIN(columns, G_MAXINT) : 0;
}

static void append_label(const PictureFrame *frame, int columns, GString *out)
{
    if (frame->name->length <= (uint32_t)columns) {
        put(out, frame->label);
        return;
    }
    g_autofree char *fitted = flame_fit_label(frame->name->label, columns);
    g_autofree char *escaped = picture_escape_safe(fitted);
    put(out, escaped);
}

static void append_shape(const Picture *picture, const FlameBox *box, GString *out)
{
    const FlameStyle *style = &picture->style;
    double pixels = style->width - 2 * PICTURE_MARGIN;
    double x = PICTURE_MARGIN + box->start / picture->span * pixels;
    double width = box->width / picture->span * pixels;
    uint32_t row = style->inverted ? box->depth : picture->rows - 1 - box->depth;
    double y = picture->top + row * style->row_height;
    append_attribute(out, "<rect x=\"", x, 2);
    append_attribute(out, " y=\"", y, 0);
    append_attribute(out, " width=\"", width, 2);
    append_attribute(out, " height=\"", MAX(1, style->row_height - 1), 0);
    put(out, " rx=\"2\" fill=\"");
    append_fill(picture, box, out);
    /* An outline separates neighbours of the same colour, but would hide the colour of a narrow
     * box. */
    int columns = picture_columns(picture, box->width);
    put(out, has_vanished(box) ? "\"" PICTURE_VANISHED "/>"
             : columns         ? "\" stroke=\"#fff\" stroke-width=\".5\"/>"
                               : "\"/>");
    if (!columns)
        return;
    append_attribute(out, "<text x=\"", x + LABEL_INSET, 2);
    append_attribute(out, " y=\"", y + (style->row_height - 1) / 2 + style->font_size * 0.35, 1);
    g_string_append_c(out, '>');
    append_label(frame_of(picture, box), columns, out);
    put(out, "</text>");
}

void picture_write_boxes(const Picture *picture, GString *out)
{
    for (guint i = 0; i < picture->layout.boxes->len; i++) {
        const FlameBox *box = &g_array_index(picture->layout.boxes, FlameBox, i);
        if (picture->fates[i] != BOX_DRAWN)
            continue;
        const PictureFrame *frame = frame_of(picture, box);
        append_attribute(out, "<g data-box=\"", i, 0);
        put(out, "><title>");
        put(out, frame->label);
        put(out, " (");
        append_figures(picture, box, out);
        put(out, *frame->note ? ")\n" : ")");
        put(out, frame->note);
        put(out, "</title>");
        append_shape(picture, box, out);
        put(out, "</g>\n");
    }
}

/* A cell is left empty if it holds what is `usual`. */
static void append_cell(GString *out, double value, double usual)
{
    g_string_append_c(out, '\t');
    if (value != usual)
        flame_append_significant(out, value, 6);
}

/* `gap` is the weight between the box and the one before it, or else the start of its caller. */
static void append_box_row(const Picture *picture, const FlameBox *box, double gap, GString *out)
{
    flame_append_fixed(g_string_append_c(out, '\n'), box->depth, 0);
    append_cell(out, frame_number(picture, box), NAN);
    append_cell(out, gap, 0);
    append_cell(out, box->width, 0);
    if (!picture->tree->differential)
        return;
    append_cell(out, box->total[FLAME_AFTER], box->width);
    g_string_append_c(out, '\t');
    if (picture->changes[box->node].is_coloured)
        append_fill(picture, box, out);
    append_cell(out, box->total[FLAME_BEFORE], NAN);
    append_cell(out, picture->changes[box->node].amount, 0);
}

void picture_write_tables(const Picture *picture, GString *out)
{
    put(out, "<metadata id=\"frame-table\">name\tcolour\tnote");
    for (guint i = 0; i < picture->frames->len; i++) {
        const PictureFrame *frame = &g_array_index(picture->frames, PictureFrame, i);
        put(g_string_append_c(out, '\n'), frame->label);
        append_colour(g_string_append_c(out, '\t'), frame->colour);
        put(g_string_append_c(out, '\t'), frame->note);
    }
    put(out, "</metadata>\n<metadata id=\"box-table\">"
             "depth\tframe\tgap\twidth\tweight\tcolour\tbefore\tchange");
    g_autofree double *next_start = g_new0(double, picture->layout.boxes->len + 1); /* by depth */
    for (guint i = 0; i < picture->layout.boxes->len; i++) {
        const FlameBox *box = &g_array_index(picture->layout.boxes, FlameBox, i);
        if (picture->fates[i] == BOX_LEFT_OUT)
            continue;
        append_box_row(picture, box, box->start - next_start[box->depth], out);
        next_start[box->depth] = box->start + box->width;
        next_start[box->depth + 1] = box->start;
    }
    put(out, "</metadata>\n");
}
