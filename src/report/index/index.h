/* What index.html and summary.md are made from, and their sections. */
#pragma once
#include "base/warnings.h"
#include "report/board.h"

/* The files of a launch that can be linked to, relative to the report directory; else NULL. */
typedef struct {
    char *page, *graph, *latency;
} Links;

typedef struct {
    const char *reports;
    const Board *board;
    Links *links;            /* one for each entry of the board */
    const cJSON *comparison; /* what simmer compare left, or NULL */
    const Warnings *notices; /* about the directory as a whole */
} Index;

/* Writes both. They name damaged lines and missing shards, and so do `damage` and `shards`, which
 * may be NULL. */
bool index_write(const char *reports, Warnings *damage, Warnings *shards, GError **error);

static inline const Links *index_links(const Index *index, const Entry *entry)
{
    return &index->links[entry - index->board->entries];
}

/* A line on the whole directory: "24 launches of 4 workloads on big, 2031-05-04". Free it. */
char *index_describe(const Board *board);
/* How many launches were stored after the comparison was made. */
unsigned index_launches_since_comparison(const Index *index);
/* The rows of JIT variants that have a native base, by falling ratio. */
GPtrArray *index_list_jit_rows(const Board *board);

/* Each appends its section of index.html, if there is anything to show. */
void index_add_comparison(GString *page, const Index *index);
void index_add_failures(GString *page, const Index *index);
void index_add_checksums(GString *page, const Index *index);
void index_add_means(GString *page, const Index *index);
void index_add_workloads(GString *page, const Index *index);
void index_add_jit(GString *page, const Index *index);
void index_add_launches(GString *page, const Index *index);

/* Also writes the page of each scenario. */
bool index_add_scenarios(GString *page, const Index *index, GError **error);

/* Appends summary.md, which stays within the 65,536 characters of a GitHub comment. */
void index_summarise(GString *out, const Index *index);

/* Parts of several sections. */

/* `text`, as a link to the launch's page if it has one. */
void index_add_link(GString *page, const Index *index, const Entry *entry, const char *text);
/* A cell with a cost and its unit. */
void index_add_cost_cell(GString *page, double cpu, const char *unit);
/* A ratio, coloured by its band; nothing if it is unknown. */
void index_add_ratio(GString *page, Ratio ratio, bool with_bar);
/* A cell with a ratio and its bar, and one with its spread. */
void index_add_ratio_cells(GString *page, Ratio ratio);
/* A cell with links to the launch's flamegraph and latency report. */
void index_add_files_cell(GString *page, const Index *index, const Entry *entry);
/* The badges of a row's troubles. */
void index_add_row_badges(GString *page, const Row *row);
