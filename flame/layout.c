#include "flame/layout.h"

#include "flame/walk.h"

#include <math.h>

static double *find_widths(const FlameTree *tree, const double *after)
{
    double *widths = g_new0(double, tree->nodes->len);
    for (uint32_t i = tree->nodes->len; i-- > 0;) {
        const FlameNode *node = flame_node(tree, i);
        widths[i] += node->self[after[i] > 0 ? FLAME_AFTER : FLAME_BEFORE];
        if (i != FLAME_ROOT)
            widths[node->parent] += widths[i];
    }
    return widths;
}

/* As ilogb(), which took a tenth of the time to draw a large tree. */
static int exponent_of(double value)
{
    return (int)(GDoubleIEEE754){.v_double = value}.mpn.biased_exponent - G_IEEE754_DOUBLE_BIAS;
}

/* The least width, a power of two, that no more than `most` nodes reach. */
static double find_cut(const double *widths, uint32_t count, uint32_t most)
{
    enum { OCTAVES = 64 };
    uint32_t in_octave[OCTAVES] = {0};
    int top = exponent_of(widths[FLAME_ROOT]);
    for (uint32_t i = 0; i < count; i++)
        if (widths[i] > 0)
            in_octave[MIN(top - exponent_of(widths[i]), OCTAVES - 1)]++;
    for (uint32_t octave = 0, reached = 0; octave < OCTAVES; octave++) {
        reached += in_octave[octave];
        if (reached > most)
            return ldexp(2, top - (int)octave);
    }
    return 0;
}

FlameLayout flame_lay_out(const FlameTree *tree, double drawn, uint32_t most)
{
    g_autofree double *after = flame_node_totals(tree, FLAME_AFTER);
    g_autofree double *before = tree->differential ? flame_node_totals(tree, FLAME_BEFORE) : NULL;
    g_autofree double *with_vanished = before ? find_widths(tree, after) : NULL;
    const double *widths = before ? with_vanished : after;
    double least = 0;
    if (tree->nodes->len > most)
        least = MIN(drawn * widths[FLAME_ROOT], find_cut(widths, tree->nodes->len, most));

    g_autoptr(GArray) steps = flame_walk(tree, widths, least);
    FlameLayout layout = {g_array_sized_new(false, false, sizeof(FlameBox), steps->len)};
    g_autofree double *next_start = g_new0(double, steps->len + 1); /* by depth */
    for (guint i = 0; i < steps->len; i++) {
        FlameStep step = g_array_index(steps, FlameStep, i);
        FlameBox box = {step.node,
                        step.depth,
                        tree->starts ? g_array_index(tree->starts, double, step.node)
                                     : next_start[step.depth],
                        widths[step.node],
                        {after[step.node], before ? before[step.node] : 0}};
        next_start[step.depth] = box.start + box.width;
        next_start[step.depth + 1] = box.start;
        g_array_append_val(layout.boxes, box);
    }
    for (uint32_t i = 0; i < tree->nodes->len && !layout.partial; i++)
        layout.partial = widths[i] > 0 && widths[i] < least;
    return layout;
}
