#include "latency/table.h"

#include "stats/summary.h"

#include <string.h>

/* Each level adds two dots to every row below it, so a table's size goes with its depth squared. */
enum { DEEPEST_INDENT = 100 };

typedef struct {
    const TraceGroup *group;
    GPtrArray *cells;
    double *spans;
} Builder;

static void add_text(Builder *builder, const char *text)
{
    g_ptr_array_add(builder->cells, g_strdup(text));
}

/* Returns the cell. */
static const char *add_times(Builder *builder, uint32_t from, uint32_t to)
{
    size_t count = builder->group->count;
    trace_spans(builder->group, from, to, builder->spans);
    stats_sort(builder->spans, count);
    char *cell =
        g_strdup_printf("%.1f/%.1f/%.1f", 1e6 * stats_sorted_percentile(builder->spans, count, 0.5),
                        1e6 * stats_sorted_percentile(builder->spans, count, 0.9),
                        1e6 * stats_sorted_percentile(builder->spans, count, 0.99));
    g_ptr_array_add(builder->cells, cell);
    return cell;
}

static void add_tag(Builder *builder, const TraceRow *row)
{
    g_autofree char *dots = g_strnfill(2 * MIN(row->depth, DEEPEST_INDENT), '.');
    g_ptr_array_add(builder->cells, row->depth > DEEPEST_INDENT
                                        ? g_strdup_printf("%s(%u)%s", dots, row->depth, row->tag)
                                        : g_strconcat(dots, row->tag, NULL));
}

static void add_importance(Builder *builder, const TraceRow *row, uint32_t last_important)
{
    const char *slash = strrchr(row->file, '/');
    g_ptr_array_add(builder->cells,
                    g_strdup_printf("%s:%d", slash ? slash + 1 : row->file, row->line));
    add_text(builder, row->important ? "*" : "");
    add_times(builder, last_important, row->start);
}

static void add_spans(Builder *builder, const TraceRow *row)
{
    const TraceRow *root = trace_row(builder->group, 0);
    const TraceRow *scope = trace_row(builder->group, row->parent);
    const char *from_start = add_times(builder, root->start, row->start), *self = "";
    if (row->is_mark)
        add_text(builder, self);
    else
        self = add_times(builder, row->start, row->end);
    const char *to_end = add_times(builder, row->end, root->end);

    if (scope == root) {
        add_text(builder, row == root ? "" : from_start);
        add_text(builder, self);
        add_text(builder, row == root ? "" : to_end);
    } else {
        add_times(builder, scope->start, row->start);
        add_text(builder, self);
        add_times(builder, row->end, scope->end);
    }
}

static Table *table_new(const TraceGroup *group, bool ten_columns)
{
    static const char *const HEADINGS[] = {"TAG",
                                           "LOC",
                                           "IMP",
                                           "FROM_IMP",
                                           "FROM_STACK_START",
                                           "SELF",
                                           "TO_STACK_END",
                                           "FROM_SCOPE_START",
                                           "SELF",
                                           "TO_SCOPE_END"};
    g_autofree double *spans = g_new(double, group->count);
    Builder builder = {group, g_ptr_array_new_with_free_func(g_free), spans};
    for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS); i++)
        if (ten_columns || i == 0 || i > 3)
            add_text(&builder, HEADINGS[i]);
    Table *table = g_new(Table, 1);
    *table = (Table){group->count, builder.cells->len, ten_columns ? 2 : 1, builder.cells};

    uint32_t last_important = trace_row(group, 0)->start;
    for (uint32_t i = 0; i < group->rows->len; i++) {
        const TraceRow *row = trace_row(group, i);
        add_tag(&builder, row);
        if (ten_columns)
            add_importance(&builder, row, last_important);
        add_spans(&builder, row);
        last_important = row->important ? row->end : last_important;
    }
    return table;
}

static void free_table(gpointer table)
{
    g_ptr_array_unref(((Table *)table)->cells);
    g_free(table);
}

GPtrArray *tables_new(const Trace *trace, bool ten_columns)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func(free_table);
    for (size_t i = 0, shown = 0; (double)shown <= 0.99 * (double)trace->stacks; i++) {
        const TraceGroup *group = trace->groups->pdata[i];
        g_ptr_array_add(tables, table_new(group, ten_columns));
        shown += group->count;
    }
    return tables;
}
