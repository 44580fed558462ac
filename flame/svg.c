#include "flame/svg.h"

#include "flame/colour.h"
#include "flame/walk.h"

void flame_write_svg(const FlameTree *tree, const FlameStyle *style, GString *out)
{
    g_autofree double *totals = flame_node_totals(tree, FLAME_AFTER);
    g_autoptr(GArray) steps = flame_walk(tree, totals, totals[0] / 12000);
    g_autofree double *next = g_new0(double, steps->len + 1);
    g_string_append(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 1200 800\">\n");
    for (guint i = 0; i < steps->len && totals[0] > 0; i++) {
        FlameStep step = g_array_index(steps, FlameStep, i);
        const FlameName *name = flame_name(tree, flame_node(tree, step.node)->name);
        double x = next[step.depth + 1] = next[step.depth];
        double width = 1200 * totals[step.node] / totals[0];
        next[step.depth] += width;
        g_autofree char *box = g_markup_printf_escaped(
            "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"15\" fill=\"#%06x\">"
            "<title>%s</title></rect>\n",
            x, style->inverted ? 16 * (int)step.depth : 784 - 16 * (int)step.depth, width,
            flame_colour(name->label, name->kind), name->label);
        g_string_append(out, box);
    }
    g_string_append(out, "</svg>\n");
}
