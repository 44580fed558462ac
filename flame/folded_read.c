#include "flame/folded.h"

#include <string.h>

/* Sums of such weights stay finite, and their reciprocals too. */
static const double HEAVIEST = 1e30, LIGHTEST = 1e-30;

typedef struct {
    size_t end; /* of its name in the line */
    uint32_t name, node;
} Frame;

/* Sorted lines share most of their frames with the line before, so its frames are kept. */
typedef struct {
    FlameTree *tree;
    GString *text;
    Frame *frames;
    size_t depth, room;
} Stack;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_of_number(char c)
{
    return g_ascii_isdigit(c) || (c && strchr(".eE+-", c));
}

static size_t trim_end(const char *text, size_t length)
{
    while (length > 0 && is_blank(text[length - 1]))
        length--;
    return length;
}

static bool parse_weight(const char *text, const char *end, double *weight)
{
    uint64_t whole = 0;
    const char *at = text;
    for (; at < end && at < text + 18 && g_ascii_isdigit(*at); at++)
        whole = whole * 10 + (*at - '0');
    *weight = (double)whole;
    if (at < end && (at > text || *at == '.')) {
        *weight = g_ascii_strtod(text, (char **)&at);
        if (*weight > HEAVIEST || (*weight > 0 && *weight < LIGHTEST))
            return false;
    }
    return at == end && at > text;
}

ptrdiff_t flame_split_weight(const char *text, size_t length, double *weight)
{
    size_t start = length = trim_end(text, length);
    while (start > 0 && is_of_number(text[start - 1]))
        start--;
    if (start == 0 || !is_blank(text[start - 1]) ||
        !parse_weight(text + start, text + length, weight))
        return -1;
    return (ptrdiff_t)trim_end(text, start);
}

/* A thread may be called "#1", so a '#' alone does not make a comment. */
static bool is_blank_or_comment(const FlameLine *line)
{
    const char *text = line->text + strspn(line->text, " \t");
    double weight;
    if (*text != '#')
        return text == line->text + line->length;
    return is_blank(text[1]) || !strchr(text, ';') ||
           flame_split_weight(line->text, line->length, &weight) < 0;
}

int flame_count_columns(const FlameLine *line)
{
    if (is_blank_or_comment(line))
        return -1;
    double weight;
    ptrdiff_t rest = flame_split_weight(line->text, line->length, &weight);
    return rest < 0 ? 0 : flame_split_weight(line->text, rest, &weight) < 0 ? 1 : 2;
}

static size_t common_length(const char *a, const char *b, size_t most)
{
    size_t same = 0;
    while (same + 16 <= most && memcmp(a + same, b + same, 16) == 0)
        same += 16;
    while (same < most && a[same] == b[same])
        same++;
    return same;
}

/* Makes `text` the stack. Returns how many frames it shares with the last, or -1 if too deep. */
static ptrdiff_t split_stack(Stack *stack, const char *text, size_t length)
{
    size_t same = common_length(stack->text->str, text, MIN(stack->text->len, length));
    while (stack->depth > 0 && stack->frames[stack->depth - 1].end >= same)
        stack->depth--;
    size_t shared = stack->depth;
    g_string_append_len(g_string_truncate(stack->text, same), text + same, length - same);
    for (size_t at = shared ? stack->frames[shared - 1].end + 1 : 0; at <= length;) {
        if (stack->depth == FLAME_DEEPEST_STACK)
            return -1;
        if (stack->depth == stack->room)
            stack->frames = g_renew(Frame, stack->frames, stack->room = 2 * stack->room + 64);
        const char *semicolon = memchr(text + at, ';', length - at);
        size_t end = semicolon ? (size_t)(semicolon - text) : length;
        stack->frames[stack->depth++] =
            (Frame){end, flame_intern(stack->tree, text + at, end - at)};
        at = end + 1;
    }
    return (ptrdiff_t)shared;
}

static uint32_t find_node(Stack *stack, size_t shared, bool reverse)
{
    size_t known = reverse ? 0 : shared;
    uint32_t node = known ? stack->frames[known - 1].node : FLAME_ROOT;
    for (size_t i = known; i < stack->depth; i++) {
        Frame *frame = &stack->frames[reverse ? stack->depth - 1 - i : i];
        node = frame->node = flame_child(stack->tree, node, frame->name);
    }
    return node;
}

static bool add_line(Stack *stack, FlameLines *lines, const FlameLine *line, FlameFolding folding)
{
    double after, before = 0;
    ptrdiff_t length = flame_split_weight(line->text, line->length, &after);
    if (length >= 0 && folding.two_columns)
        length = flame_split_weight(line->text, length, &before);
    if (length < 0) {
        flame_lines_reject(lines, line);
        return false;
    }
    ptrdiff_t indent = folding.verbatim ? 0 : MIN(length, (ptrdiff_t)strspn(line->text, " \t"));
    if (length > indent && line->text[length - 1] == ';')
        length--;
    ptrdiff_t shared = split_stack(stack, line->text + indent, length - indent);
    if (shared < 0) {
        flame_lines_fail(lines, "deeper than the limit of %d frames", FLAME_DEEPEST_STACK);
        return false;
    }
    uint32_t node = find_node(stack, shared, folding.reverse);
    flame_add(stack->tree, node, FLAME_AFTER, after);
    if (folding.two_columns)
        flame_add(stack->tree, node, FLAME_BEFORE, before);
    return true;
}

size_t flame_read_folded(FlameTree *tree, FlameLines *lines, FlameFolding folding)
{
    Stack stack = {tree, g_string_new(NULL)};
    size_t added = 0;
    for (FlameLine line; flame_lines_next(lines, &line);)
        if (folding.verbatim ? line.length > 0 : !is_blank_or_comment(&line))
            added += add_line(&stack, lines, &line, folding);
    g_string_free(stack.text, true);
    g_free(stack.frames);
    return added;
}

bool flame_read_folded_file(FlameTree *tree, FlameColumn column, const char *path, double scale,
                            GError **error)
{
    g_autoptr(FlameLines) lines = flame_lines_open(path, error);
    if (!lines)
        return false;
    g_autoptr(FlameTree) read = flame_tree_new();
    flame_read_folded(read, lines, (FlameFolding){.verbatim = true});
    if (!flame_lines_finish(lines, error))
        return false;
    g_autofree char *rejects = flame_lines_describe_rejects(lines);
    if (rejects) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, rejects);
        return false;
    }
    flame_merge(tree, column, read, scale);
    return true;
}
