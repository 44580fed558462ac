#include "flame/folded.h"

#include "flame/number.h"
#include "flame/put.h"
#include "flame/walk.h"

static bool has_weight(const FlameNode *node)
{
    return node->self[FLAME_AFTER] > 0 || node->self[FLAME_BEFORE] > 0;
}

/* Which names end a stack. Each is spelt one way in the whole file, so it stays one function. */
static bool *find_innermost_names(const FlameTree *tree)
{
    bool *innermost = g_new0(bool, tree->names->len);
    for (uint32_t i = 0; i < tree->nodes->len; i++)
        innermost[flame_node(tree, i)->name] |= has_weight(flame_node(tree, i));
    return innermost;
}

/* Readers take the blanks before a weight as its separator, and a number there as a column. */
static void append_innermost_name(GString *stack, const FlameName *name)
{
    size_t start = stack->len;
    put_bytes(stack, name->text, name->length);
    double number;
    ptrdiff_t at = name->text[name->length - 1] == ' '
                       ? name->length - 1
                       : flame_split_weight(name->text, name->length, &number);
    for (; at >= 0 && name->text[at] == ' '; at++)
        stack->str[start + at] = '_';
}

bool flame_stream_folded(const FlameTree *tree, bool take(const GString *piece, void *context),
                         void *context)
{
    enum { PIECE_BYTES = 96 << 10 };
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GArray) steps = flame_walk(tree, NULL, 0);
    g_autofree bool *innermost = find_innermost_names(tree);
    g_autofree size_t *ends = g_new0(size_t, steps->len); /* in `stack`, by depth */
    g_autoptr(GString) stack = g_string_new(NULL);
    for (guint i = 1; i < steps->len; i++) {
        FlameStep step = g_array_index(steps, FlameStep, i);
        const FlameNode *node = flame_node(tree, step.node);
        const FlameName *name = flame_name(tree, node->name);
        g_string_truncate(stack, ends[step.depth - 1]);
        if (step.depth > 1)
            g_string_append_c(stack, ';');
        if (innermost[node->name])
            append_innermost_name(stack, name);
        else
            put_bytes(stack, name->text, name->length);
        ends[step.depth] = stack->len;
        if (!has_weight(node))
            continue;
        put_bytes(out, stack->str, stack->len);
        if (tree->differential)
            flame_append_weight(g_string_append_c(out, ' '), node->self[FLAME_BEFORE]);
        flame_append_weight(g_string_append_c(out, ' '), node->self[FLAME_AFTER]);
        g_string_append_c(out, '\n');
        if (out->len < PIECE_BYTES)
            continue;
        if (!take(out, context))
            return false;
        g_string_truncate(out, 0);
    }
    return take(out, context);
}

static bool append_piece(const GString *piece, void *out)
{
    put_bytes(out, piece->str, piece->len);
    return true;
}

void flame_write_folded(const FlameTree *tree, GString *out)
{
    flame_stream_folded(tree, append_piece, out);
}
