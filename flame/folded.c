#include "flame/folded.h"

#include "flame/walk.h"

#include <string.h>

bool flame_read_folded_file(FlameTree *tree, FlameColumn column, const char *path, double scale,
                            GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (!*line)
            continue;
        char *space = (char *)flame_find_trailing_number(line, strlen(line));
        if (!space) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is not folded stacks", path);
            return false;
        }
        *space = '\0';
        g_auto(GStrv) names = g_strsplit(line, ";", -1);
        flame_add(tree, flame_path(tree, (const char *const *)names), column,
                  g_ascii_strtod(space + 1, NULL) * scale);
    }
    return true;
}

void flame_write_folded(const FlameTree *tree, GString *out)
{
    g_autoptr(GArray) steps = flame_walk(tree, NULL, 0);
    g_autofree size_t *ends = g_new0(size_t, steps->len);
    g_autoptr(GString) stack = g_string_new(NULL);
    for (guint i = 1; i < steps->len; i++) {
        FlameStep step = g_array_index(steps, FlameStep, i);
        const FlameNode *node = flame_node(tree, step.node);
        g_string_truncate(stack, ends[step.depth - 1]);
        g_string_append(stack, step.depth > 1 ? ";" : "");
        ends[step.depth] = g_string_append(stack, flame_name(tree, node->name)->text)->len;
        if (node->self[FLAME_AFTER] > 0)
            g_string_append_printf(out, "%s %.15g\n", stack->str, node->self[FLAME_AFTER]);
    }
}
