/* The document around the boxes. Presentation attributes give it its light look, because Jenkins'
 * content security policy turns off style sheets and style attributes as well as scripts. */
#include "flame/svg.h"

#include "flame/functions.h"
#include "flame/label.h"
#include "flame/picture.h"

#include <math.h>
#include <string.h>

extern const char flame_text_js[], flame_drawing_js[], flame_search_js[], flame_view_js[],
    flame_address_js[], flame_standalone_js[], flame_view_css[];

enum { MOST_BOXES_TO_ZOOM = 100000, MOST_BYTES = 1000000, LINE = 20, FOOTER = 28 };
enum { FIXED_BYTES = 30000 }; /* roughly, of the script, the style and the heading */

static FlameStyle fill_in_defaults(FlameStyle style)
{
    style.title = style.title ?: "Flame Graph";
    style.scale = style.scale ?: 1;
    style.unit = style.unit ?: "samples";
    style.font = style.font ?: "ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace";
    style.font_size = style.font_size ?: 11;
    style.font_width = style.font_width ?: 0.61;
    style.width = style.width ?: 1200;
    style.row_height = style.row_height ?: 16;
    style.most_bytes = style.most_bytes ?: MOST_BYTES;
    return style;
}

static void clear_frame(gpointer frame)
{
    g_free(((PictureFrame *)frame)->label);
    g_free(((PictureFrame *)frame)->note);
}

static void add_frame(Picture *picture, uint32_t number)
{
    const FlameName *name = flame_name(picture->tree, number);
    g_autofree char *brief =
        picture->style.most_bytes < SIZE_MAX && name->length > PICTURE_LONGEST_NAME
            ? flame_fit_label(name->label, PICTURE_LONGEST_NAME)
            : NULL;
    PictureFrame frame = {name, picture_escape_safe(brief ?: name->label),
                          picture_escape(name->note),
                          flame_swatch(picture->style.palette, name->label, name->kind)};
    frame.colour = flame_shade(frame.swatch, name->label);
    picture->frame_of[number] = picture->frames->len;
    g_array_append_val(picture->frames, frame);
}

static void survey_boxes(Picture *picture)
{
    picture->frames = g_array_new(false, false, sizeof(PictureFrame));
    g_array_set_clear_func(picture->frames, clear_frame);
    picture->frame_of = g_new(uint32_t, picture->tree->names->len);
    memset(picture->frame_of, 0xff, picture->tree->names->len * sizeof(uint32_t));
    for (guint i = 0; i < picture->layout.boxes->len; i++) {
        const FlameBox *box = &g_array_index(picture->layout.boxes, FlameBox, i);
        const FlameNode *node = flame_node(picture->tree, box->node);
        if (picture->fates[i] == BOX_LEFT_OUT)
            continue;
        if (picture->frame_of[node->name] == UINT32_MAX)
            add_frame(picture, node->name);
        if (picture->fates[i] == BOX_DRAWN)
            picture->rows = MAX(picture->rows, box->depth + 1);
        if (picture->changes && picture->changes[box->node].is_coloured)
            picture->most_change =
                MAX(picture->most_change, fabs(picture->changes[box->node].amount));
    }
}

static BoxChange *find_changes(const FlameTree *tree, const signed char *sure)
{
    BoxChange *changes = g_new0(BoxChange, tree->nodes->len);
    g_autofree uint32_t *owners = flame_owners(tree);
    for (uint32_t i = tree->nodes->len; i-- > 0;) {
        const FlameNode *node = flame_node(tree, i);
        double change = node->self[FLAME_AFTER] - node->self[FLAME_BEFORE];
        /* Scaled weights that were equal may differ in their last bits. */
        changes[i].amount += fabs(change) < 1e-12 * node->self[FLAME_AFTER] ? 0 : change;
        if (owners[i] && owners[i] != i)
            changes[node->parent].amount += changes[i].amount;
        changes[i].is_coloured =
            sure ? owners[i] && sure[flame_node(tree, owners[i])->name] * changes[i].amount > 0
                 : changes[i].amount != 0;
    }
    return changes;
}

static Picture plan_picture(const FlameTree *tree, const FlameStyle *wanted, double box_bytes)
{
    Picture picture = {.tree = tree, .style = fill_in_defaults(*wanted)};
    const FlameStyle *style = &picture.style;
    bool pruned = style->min_width || style->min_share;
    double pixels = style->width - 2 * PICTURE_MARGIN;
    double share = CLAMP(style->min_share ?: (style->min_width ?: style->zoom_width ?: 0.1) / pixels, 0, 1);
    picture.layout = flame_lay_out(tree, share, pruned ? 0 : MOST_BOXES_TO_ZOOM);
    const FlameBox *root = &g_array_index(picture.layout.boxes, FlameBox, 0);
    picture.least = share * root->width;
    picture.span = MAX(root->width, style->total);
    picture.total = MAX(root->total[FLAME_AFTER], style->total) ?: root->width;
    picture.unit = picture_escape(style->unit);
    picture.top = LINE * (style->subtitle ? 4 : 3);
    picture.changes = tree->differential ? find_changes(tree, style->sure_changes) : NULL;
    picture.fates = g_new(BoxFate, picture.layout.boxes->len);
    for (guint i = 0; i < picture.layout.boxes->len; i++)
        picture.fates[i] = root[i].width >= picture.least ? BOX_DRAWN : BOX_LISTED;
    if (style->most_bytes < SIZE_MAX && root->width > 0)
        picture_trim(&picture, box_bytes);
    survey_boxes(&picture);
    return picture;
}

static void clear_picture(Picture *picture)
{
    g_array_unref(picture->layout.boxes);
    g_array_unref(picture->frames);
    g_free(picture->fates);
    g_free(picture->frame_of);
    g_free(picture->changes);
    g_free(picture->unit);
}

/* Appends `before`, the escaped text, and `after`. */
static void append_between(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *escaped = picture_escape(text);
    g_string_append_printf(out, "%s%s%s", before, escaped, after);
}

/* Appends a script or a style sheet without its indentation, or the comments that start a line. */
static void append_source(GString *out, const char *source)
{
    while (*(source += strspn(source, " \n"))) {
        if (strncmp(source, "/*", 2) == 0) {
            source = strstr(source, "*/") + 2;
            continue;
        }
        size_t length = strcspn(source, "\n");
        if (strncmp(source, "//", 2) != 0)
            g_string_append_c(g_string_append_len(out, source, (gssize)length), '\n');
        source += length;
    }
}

static double height_of(const Picture *picture)
{
    return picture->top + picture->rows * picture->style.row_height + FOOTER;
}

static void write_head(const Picture *picture, GString *out)
{
    const FlameStyle *style = &picture->style;
    double height = height_of(picture);
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
        "viewBox=\"0 0 %.0f %.0f\" font-family=\"system-ui, sans-serif\" font-size=\"12\" "
        "fill=\"#57606a\"%s>\n<style><![CDATA[\n",
        style->width, height, style->width, height, style->background ? "" : " class=\"themed\"");
    append_source(out, flame_view_css);
    g_string_append(out, "]]></style>\n");
    if (style->notes)
        append_between(out, "<desc>", style->notes, "</desc>\n");
    append_between(out, "<rect id=\"background\" width=\"100%\" height=\"100%\" fill=\"",
                   style->background ?: "#fdfcfa", "\"/>\n");
    append_between(out,
                   "<text id=\"title\" x=\"10\" y=\"24\" font-size=\"16\" font-weight=\"600\" "
                   "fill=\"#1f2328\">",
                   style->title, "</text>\n");
    if (style->subtitle)
        append_between(out, "<text id=\"subtitle\" x=\"10\" y=\"44\">", style->subtitle,
                       "</text>\n");
}

/* Returns where the next key goes. */
static double write_key(const Picture *picture, double x, uint32_t colour, const char *attributes,
                        const char *title, GString *out)
{
    g_string_append_printf(out,
                           "<rect x=\"%.0f\" y=\"%.0f\" width=\"10\" height=\"10\" rx=\"2\" "
                           "fill=\"#%06x\"%s/><text x=\"%.0f\" y=\"%.0f\">%s</text>\n",
                           x, picture->top - 24, colour, attributes, x + 14, picture->top - 15,
                           title);
    return x + 28 + 7.2 * (double)strlen(title);
}

static void write_change_legend(const Picture *picture, GString *out)
{
    double up = picture->style.negate ? -1 : 1, x = PICTURE_MARGIN;
    x = write_key(picture, x, flame_change_colour(up), "", "own cost rose", out);
    x = write_key(picture, x, flame_change_colour(0), "",
                  picture->style.sure_changes ? "no sure change" : "unchanged", out);
    x = write_key(picture, x, flame_change_colour(-up), "", "own cost fell", out);
    write_key(picture, x, 0xffffff, PICTURE_VANISHED, "vanished, at its old width", out);
}

static void write_kind_legend(const Picture *picture, GString *out)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    double x = PICTURE_MARGIN;
    for (FlameKind kind = 0; kind < FLAME_KINDS; kind++) {
        for (guint i = 0; i < picture->frames->len; i++) {
            const PictureFrame *frame = &g_array_index(picture->frames, PictureFrame, i);
            const char *title = frame->swatch.title;
            if (frame->name->kind == kind && title && g_hash_table_add(listed, (gpointer)title))
                x = write_key(picture, x, flame_shade(frame->swatch, NULL), "", title, out);
        }
    }
}

/* The data attributes are the settings of the script's FlameView. */
static void write_graph(const Picture *picture, bool fluid, GString *out)
{
    const FlameStyle *style = &picture->style;
    append_between(out, "<g id=\"frames\" font-family=\"", style->font, "\"");
    append_between(out, " data-name-type=\"", style->name_type, "\"");
    g_string_append_printf(
        out,
        " font-size=\"%g\" fill=\"#111\" data-unit=\"%s\" "
        "data-scale=\"%.15g\" data-span=\"%.15g\" data-total=\"%.15g\" data-unchanged=\"#%06x\" "
        "data-row-height=\"%g\" data-font-width=\"%g\" data-inverted=\"%d\" "
        "data-partial=\"%d\" data-fluid=\"%d\">\n",
        style->font_size, picture->unit, style->scale, picture->span, picture->total,
        flame_change_colour(0), style->row_height, style->font_width, style->inverted,
        picture->layout.partial, fluid);
    picture_write_boxes(picture, out);
    g_string_append(out, "</g>\n");
    if (picture->is_trimmed)
        g_string_append_printf(out,
                               "<text x=\"10\" y=\"%.0f\">The narrowest boxes are not drawn, to "
                               "keep this file small.</text>\n",
                               height_of(picture) - 10);
    picture_write_tables(picture, out);
    const char *scripts[] = {flame_text_js, flame_drawing_js, flame_search_js,
                             flame_view_js, flame_address_js, flame_standalone_js};
    g_string_append(out, "<script><![CDATA[\n");
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        append_source(out, scripts[i]);
    g_string_append(out, "]]></script>\n");
}

/* With about `box_bytes` for the boxes. */
static void write_document(const FlameTree *tree, const FlameStyle *style, double box_bytes,
                           GString *out)
{
    Picture picture = plan_picture(tree, style, box_bytes);
    write_head(&picture, out);
    if (g_array_index(picture.layout.boxes, FlameBox, 0).width > 0) {
        g_string_append(out, "<g id=\"legend\">\n");
        (tree->differential ? write_change_legend : write_kind_legend)(&picture, out);
        g_string_append(out, "</g>\n");
        write_graph(&picture, style->width == 0, out);
    } else {
        g_string_append_printf(out, "<text x=\"10\" y=\"%.0f\">No stack has any weight.</text>\n",
                               picture.top);
    }
    g_string_append(out, "</svg>\n");
    clear_picture(&picture);
}

void flame_write_svg(const FlameTree *tree, const FlameStyle *style, GString *out)
{
    /* The boxes' size is an estimate, which names that need much escaping can exceed. */
    size_t start = out->len;
    double most = (double)fill_in_defaults(*style).most_bytes,
           box_bytes = 0.95 * most - FIXED_BYTES;
    write_document(tree, style, box_bytes, out);
    while ((double)(out->len - start) > most && box_bytes >= 1) {
        box_bytes *= 0.9 * most / (double)(out->len - start);
        write_document(tree, style, box_bytes, g_string_truncate(out, start));
    }
}
