/* What the index leads with: the comparison's verdict, failures, and checksums that disagree. */
#include "report/index.h"

#include "report/array.h"
#include "report/format.h"
#include "report/html.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum { COMPARED_SHOWN = 10, FUNCTIONS_SHOWN = 3, FUNCTION_CHARACTERS = 80 };

unsigned index_launches_since_comparison(const Index *index)
{
    double compared = json_get_number(index->comparison, "launches");
    return compared >= 0 && compared < index->board->entry_count
               ? index->board->entry_count - (unsigned)compared
               : 0;
}

static const char *tone_of(const char *verdict)
{
    if (g_strcmp0(verdict, "improved") == 0 || g_strcmp0(verdict, "unchanged") == 0)
        return "good";
    return g_strcmp0(verdict, "regressed") == 0 || g_strcmp0(verdict, "failed") == 0 ? "bad"
                                                                                     : "warn";
}

/* Functions are listed by their rise, so those behind an improvement come last. */
static void add_moved_functions(GString *page, const cJSON *workload)
{
    const cJSON *functions = json_get(workload, "functions");
    bool fell = json_get_number(workload, "ratio") < 1;
    int count = cJSON_GetArraySize(functions);
    for (int i = 0; i < MIN(count, FUNCTIONS_SHOWN); i++) {
        const cJSON *function = cJSON_GetArrayItem(functions, fell ? count - 1 - i : i);
        double delta = json_get_number(function, "delta_ms") * (fell ? -1 : 1);
        g_autofree char *name =
            format_shortened(json_get_text(function, "name") ?: "", FUNCTION_CHARACTERS);
        if (delta > 0)
            html_add(page, "<div><code>%s</code> %s%s</div>", name, fell ? "−" : "+",
                     format_cost(delta).text);
    }
}

static void add_compared(GString *page, const cJSON *workload)
{
    const char *status = json_get_text(workload, "status") ?: "compared";
    const char *verdict =
        strcmp(status, "compared") == 0 ? json_get_text(workload, "verdict") : status;
    const cJSON *interval = json_get(workload, "ratio_ci");
    html_add(page,
             "<tr><td class='label'><a href='compare/index.html#%p'>%s</a> %s</td>"
             "<td><span class='badge %s'>%s</span></td>",
             json_get_text(workload, "anchor") ?: "", json_get_text(workload, "wl"),
             json_get_text(workload, "variant") ?: "", tone_of(verdict), verdict);
    index_add_ratio_cells(page, (Ratio){json_get_number(workload, "ratio"),
                                        array_number(interval, 0), array_number(interval, 1)});
    html_add(page, "<td class='label'>");
    if (g_strcmp0(verdict, "regressed") == 0 || g_strcmp0(verdict, "improved") == 0)
        add_moved_functions(page, workload);
    else if (json_get_text(workload, "problem"))
        html_add(page, "%s", json_get_text(workload, "problem"));
    html_add(page, "</td></tr>\n");
}

void index_add_comparison(GString *page, const Index *index)
{
    const char *verdict = json_get_text(index->comparison, "verdict");
    if (!verdict)
        return;
    html_add(page,
             "<section id='comparison'><p class='notice %s'><b>%s</b> "
             "<a href='compare/index.html'>Open the comparison</a>",
             tone_of(verdict), json_get_text(index->comparison, "headline") ?: verdict);
    if (index_launches_since_comparison(index))
        html_add(page, ". Launches stored since it was made: %u",
                 index_launches_since_comparison(index));
    html_add(page, ".</p>\n");
    unsigned shown = 0;
    const cJSON *workload;
    cJSON_ArrayForEach (workload, json_get(index->comparison, "workloads")) {
        if (g_strcmp0(json_get_text(workload, "verdict"), "unchanged") == 0)
            continue;
        if (shown++ == 0)
            page_begin_table(page, "compared",
                             (const char *[]){"Workload", "Verdict", ">New / base", ">95% interval",
                                              "Self CPU per op that moved most", NULL});
        if (shown <= COMPARED_SHOWN)
            add_compared(page, workload);
    }
    if (shown)
        page_end_table(page);
    html_add(page, "</section>\n");
}

void index_add_failures(GString *page, const Index *index)
{
    const Board *board = index->board;
    if (!board->failed)
        return;
    html_add(page, "<section><h2 class='bad'>%u launch%s failed</h2>\n", board->failed,
             board->failed > 1 ? "es" : "");
    page_begin_table(page, "failures", (const char *[]){"Launch", "Host", "Cause", NULL});
    for (const Entry *entry = board->entries; entry < board->entries + board->entry_count;
         entry++) {
        if (entry->outcome != OUTCOME_FAILED)
            continue;
        html_add(page, "<tr><td class='label'>");
        index_add_link(page, index, entry, entry->label);
        html_add(page, "</td><td>%s</td><td class='label'>", json_get_text(entry->result, "host"));
        g_auto(GStrv) parts = g_strsplit(json_get_text(entry->result, "err") ?: "", "\n", 2);
        if (parts[0] && parts[1])
            html_add(page, "<details><summary>%s</summary><pre>%s</pre></details>", parts[0],
                     parts[1]);
        else
            html_add(page, "%s", parts[0]);
        html_add(page, "</td></tr>\n");
    }
    page_end_table(page);
    html_add(page, "</section>\n");
}

/* One row for each distinct checksum of a variant, with the first launch that gave it. */
static void add_checksums_of(GString *page, const Index *index, const Row *row)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < row->measured->len; i++) {
        const Entry *entry = row->measured->pdata[i];
        const char *check = json_get_text(entry->result, "check");
        if (!check || !g_hash_table_add(seen, (gpointer)check))
            continue;
        html_add(page, "<tr><td class='label'>%s</td><td>%s</td><td class='name'>%s</td><td>",
                 entry->wl, entry->variant, check);
        index_add_link(page, index, entry, entry->label);
        html_add(page, "</td></tr>\n");
    }
}

void index_add_checksums(GString *page, const Index *index)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (unsigned i = 0; i < index->board->rows->len; i++) {
        const Row *row = index->board->rows->pdata[i];
        if (row->workload->checks_disagree)
            add_checksums_of(rows, index, row);
    }
    page_add_table_section(page, "checksums", "Checksums disagree",
                           (const char *[]){"Workload", "Variant", "Checksum", "Such as", NULL},
                           rows);
}
