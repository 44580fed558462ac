#include "analyse/launch/hot_lines.h"

#include "flame/hash.h"
#include "flame/name.h"

#include <string.h>

const HotLineLimits HOT_LINES_FOR_PEOPLE = {20, 24, 0.003, 0.015, 0.0005};

enum { DEEPEST_CHAIN = 256 };

/* A function, which has no parent and no line; or a line of it, or of code inlined into it. */
typedef struct Node Node;
struct Node {
    Node *parent;
    const char *name; /* of the function that the line is in; equal names are one pointer */
    SourceLine line;
    double self, total; /* a function's `self` is the weight that has no line */
    GPtrArray *children;
};

typedef struct {
    const StackTable *table;
    double whole; /* the graph's weight */
    GHashTable *nodes;
    GPtrArray *functions;
    GHashTable *distinct_names;
    const char **names; /* by the id of a name, which also tells its kind and tier */
} Tally;

static guint node_hash(const void *key)
{
    const Node *node = key;
    return (g_direct_hash(node->parent) * 31 + g_direct_hash(node->name)) * 31 + node->line.line;
}

static gboolean node_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(Node, self)) == 0;
}

static void node_free(void *node)
{
    g_ptr_array_unref(((Node *)node)->children);
    g_free(node);
}

static Node *charge_node(Tally *tally, Node *parent, uint32_t entry, double weight)
{
    const StackTable *table = tally->table;
    const char **name = &tally->names[g_array_index(table->location_names, uint32_t, entry)];
    const char *text = stack_table_name(table, entry)->name;
    if (!*name && !(*name = g_hash_table_lookup(tally->distinct_names, text)))
        g_hash_table_add(tally->distinct_names, (void *)(*name = text));
    Node wanted = {parent, *name, parent ? stack_table_line(table, entry) : (SourceLine){0}};
    Node *node = g_hash_table_lookup(tally->nodes, &wanted);
    if (!node) {
        wanted.children = g_ptr_array_new();
        g_hash_table_add(tally->nodes, node = g_memdup2(&wanted, sizeof wanted));
        g_ptr_array_add(parent ? parent->children : tally->functions, node);
    }
    node->total += weight;
    return node;
}

static bool is_known(SourceLine line)
{
    return line.file && line.line;
}

static bool are_in_one_folder(const StackTable *table, SourceLine a, SourceLine b)
{
    if (!a.file || !b.file)
        return false;
    const char *left = table->source_files->pdata[a.file - 1];
    const char *right = table->source_files->pdata[b.file - 1];
    size_t length = (strrchr(left, '/') ?: left) - left;
    return length == (size_t)((strrchr(right, '/') ?: right) - right) &&
           memcmp(left, right, length) == 0;
}

/* A library's templates and iterators inline one another many levels deep. So between a function's
 * own line and the innermost one, only lines from the function's own folder are kept. */
static void charge(Tally *tally, StackFrame frame, double weight)
{
    const StackTable *table = tally->table;
    uint32_t chain[DEEPEST_CHAIN], count = 0;
    for (; frame.stack && count < DEEPEST_CHAIN; frame = stack_frame_caller(table, frame)) {
        chain[count++] = frame.entry;
        /* As in flame_functions(), a method that a JIT inlined is charged to itself. */
        if (stack_table_name(table, frame.entry)->kind != FRAME_INLINED ||
            stack_table_location(table, frame.stack)->module == NO_MODULE)
            break;
    }
    Node *node = charge_node(tally, NULL, chain[count - 1], weight);
    SourceLine own = stack_table_line(table, chain[count - 1]);
    for (uint32_t i = count; i-- > 0;) {
        SourceLine line = stack_table_line(table, chain[i]);
        if (is_known(line) && (i == 0 || are_in_one_folder(table, own, line)))
            node = charge_node(tally, node, chain[i], weight);
    }
    node->self += weight;
}

static int compare_heaviest_first(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    return a->total != b->total ? (a->total < b->total) - (a->total > b->total)
                                : strcmp(a->name, b->name);
}

static int compare_in_source_order(const void *left, const void *right, void *context)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    char **files = (char **)((const StackTable *)context)->source_files->pdata;
    return strcmp(files[a->line.file - 1], files[b->line.file - 1])
               ?: (a->line.line > b->line.line) - (a->line.line < b->line.line);
}

static void list_below(const Node *node, double least, GPtrArray *rows)
{
    EACH_POINTER (Node, child, node->children) {
        if (child->total >= least) {
            g_ptr_array_add(rows, child);
            list_below(child, least, rows);
        }
    }
}

/* The weight that a row must exceed to be listed. */
static double find_threshold(const Node *function, double whole, HotLineLimits limits)
{
    double least = MAX(limits.least_row * function->total, limits.least_share * whole);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    list_below(function, least, rows);
    if (!limits.most_rows || rows->len <= limits.most_rows)
        return least;
    g_ptr_array_sort(rows, compare_heaviest_first);
    return ((const Node *)rows->pdata[limits.most_rows])->total;
}

static void set_name(cJSON *object, const char *key, const char *name)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    flame_append_safe_name(safe, name, strlen(name));
    json_set_text(object, key, safe->str);
}

static void add_source(cJSON *row, const StackTable *table, SourceLine line)
{
    static const char *const STATES[SOURCE_STATES] = {NULL, "missing", "read", "newer", "changed"};
    const char *state = STATES[stack_table_source_state(table, line.file)];
    g_autofree char *text = stack_table_read_text(table, line);
    if (state)
        json_set_text(row, "source", state);
    if (text)
        json_set_text(row, "text", text);
}

static void add_rows(const Tally *tally, const Node *node, unsigned depth, double threshold,
                     cJSON *rows)
{
    g_ptr_array_sort_with_data(node->children, compare_in_source_order, (void *)tally->table);
    EACH_POINTER (const Node, child, node->children) {
        if (child->total <= threshold)
            continue;
        cJSON *row = cJSON_CreateObject();
        cJSON_AddItemToArray(rows, row);
        json_set_text(row, "file", tally->table->source_files->pdata[child->line.file - 1]);
        json_set_number(row, "line", child->line.line, 0);
        json_set_number(row, "depth", depth, 0);
        if (depth > 0 || child->name != node->name)
            set_name(row, "inlined", child->name);
        json_set_figure(row, "self", child->self / tally->whole);
        json_set_figure(row, "total", child->total / tally->whole);
        add_source(row, tally->table, child->line);
        add_rows(tally, child, depth + 1, threshold, rows);
    }
}

static cJSON *describe(const Tally *tally, HotLineLimits limits)
{
    cJSON *json = cJSON_CreateObject(), *functions = cJSON_CreateArray();
    double with_line = 0;
    unsigned listed = 0;
    g_ptr_array_sort(tally->functions, compare_heaviest_first);
    EACH_POINTER (const Node, function, tally->functions) {
        with_line += function->total - function->self;
        if (!function->children->len || function->total < limits.least_function * tally->whole ||
            (limits.most_functions && listed++ >= limits.most_functions))
            continue;
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddItemToArray(functions, entry);
        set_name(entry, "name", function->name);
        json_set_figure(entry, "self", function->total / tally->whole);
        json_set_figure(entry, "without_line", function->self / tally->whole);
        add_rows(tally, function, 0, find_threshold(function, tally->whole, limits),
                 cJSON_AddArrayToObject(entry, "lines"));
    }
    json_set_figure(json, "with_line", with_line / tally->whole);
    json_set(json, "functions", functions);
    return json;
}

cJSON *hot_lines_make(const PlacedGraph *graph, const StackFrame *charges, HotLineLimits limits)
{
    const StackTable *table = graph->table;
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(node_hash, node_equal, node_free, NULL);
    g_autoptr(GHashTable) distinct_names = g_hash_table_new(hash_text, g_str_equal);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autofree const char **names = g_new0(const char *, table->names.all->len);
    Tally tally = {table, flame_total(graph->tree, FLAME_AFTER), nodes, functions, distinct_names,
                   names};
    for (uint32_t id = 1; id < table->stacks->len; id++)
        if (graph->weights[id] > 0 && charges[id].stack)
            charge(&tally, charges[id], graph->weights[id]);
    return describe(&tally, limits);
}
