/* The files of a report directory, as the pages, `simmer show` and `simmer compare` read them. In
 * the input, each file follows a line such as "--- a/lines.json". */
#include "fuzz.h"
#include "present/compare/forms.h"
#include "present/report/index/sections.h"
#include "present/report/launch/sections.h"
#include "present/report/lines/rows.h"
#include "present/report/show/forms.h"
#include "present/store/read.h"
#include "present/store/shards.h"
#include "present/store/store.h"

#include <glib/gstdio.h>
#include <math.h>

static const char *const FOLDERS[] = {"a", "b", "compare"};
static const char *const FILES[] = {
    "scoreboard.jsonl", "shard-1-of-2.json", "compare/compare.json", "compare/summary.md",
    "a/result.json",    "a/timeline.json",   "a/lines.json",         "a/lines.json.gz",
    "a/settled.folded", "a/whole.folded.gz", "a/waiting.folded",     "a/methods.folded",
    "a/log.txt",        "b/result.json",     "b/settled.folded",     "b/waiting.folded",
};

static void write_file(const char *reports, const char *name, const char *data, size_t size)
{
    g_autofree char *heading = g_strconcat("--- ", name, "\n", NULL);
    const char *start = memmem(data, size, heading, strlen(heading));
    if (!start)
        return;
    start += strlen(heading);
    const char *end = memmem(start, data + size - start, "\n--- ", 5) ?: data + size;
    g_autofree char *path = g_build_filename(reports, name, NULL);
    g_assert_true(g_file_set_contents_full(path, start, end - start, 0, 0600, NULL));
}

static void remove_all(const char *reports, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(reports, names[i], NULL);
        g_remove(path);
    }
}

static void check_page(const GString *page)
{
    g_assert(g_utf8_validate(page->str, page->len, NULL) && !strstr(page->str, "<hostile"));
}

static void make_launch_page(const char *folder, const Result *result)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(StoredTimeline) timeline = stored_timeline_read(folder);
    launch_page_add_timeline(page, result, timeline);
    launch_page_add_graphs(page, result, timeline, folder);
    launch_page_add_lines(page, folder);
    launch_page_add_compiling(page, result, folder);
    launch_page_add_waiting(page, result, folder);
    launch_page_add_log(page, folder);
    check_page(page);
}

static void show(ShownGraph *graph, ShowStyle style)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GRegex) callee = g_regex_new("^w", G_REGEX_RAW, 0, NULL);
    g_auto(Callers) found = show_find_callers(graph->tree, callee);
    const Callers *callers =
        style.by_total && flame_total(found.inverted, FLAME_AFTER) > 0 ? &found : NULL;
    show_text_of_functions(out, graph, callers, style);
    cJSON_Delete(show_json_of_functions(graph, callers, style));
    g_autoptr(cJSON) lines = shown_graph_read_lines(graph, NULL, HOT_LINES_FOR_PEOPLE, NULL, NULL);
    if (!lines)
        return;
    show_text_of_lines(out, graph, NULL, lines, style);
    cJSON_Delete(show_json_of_lines(graph, lines, style));
}

static void compare_variants(const char *reports, const Overview *overview, Warnings *warnings)
{
    Source report = {reports, overview->groups};
    g_autoptr(Comparison) comparison =
        comparison_new((Source[]){report, report}, (CompareRules){NAN, METRICS}, warnings, NULL);
    if (!comparison)
        return;
    g_free(comparison_for_terminal(comparison, 80));
    g_free(comparison_as_markdown(comparison));
    g_autoptr(GString) page = comparison_as_page(comparison, reports);
    check_page(page);
}

static void make_index(const char *reports)
{
    g_autoptr(Warnings) warnings = warnings_new();
    g_autoptr(Results) results = store_read_brief(reports, warnings, NULL);
    if (!results)
        return;
    shards_check(reports, results, warnings);
    g_autoptr(Overview) overview = overview_new(results);
    g_autofree Links *links = g_new0(Links, overview->entries->len);
    g_autoptr(cJSON) compared = index_read_comparison(reports);
    Index index = {reports, overview, links, compared, warnings};
    g_autoptr(GString) page = g_string_new(NULL);
    index_add_comparison(page, &index);
    index_add_workloads(page, &index);
    check_page(page);
    index_summarise(page, &index);
    compare_variants(reports, overview, warnings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    g_autofree char *reports = g_dir_make_tmp("simmer-fuzz-XXXXXX", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        g_autofree char *path = g_build_filename(reports, FOLDERS[i], NULL);
        g_mkdir(path, 0700);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++)
        write_file(reports, FILES[i], (const char *)data, size);

    g_autofree char *folder = g_build_filename(reports, "a", NULL);
    g_autoptr(Result) result = store_read_result(folder, READ_ALL);
    if (result)
        make_launch_page(folder, result);
    const GraphKind kinds[] = {GRAPH_KINDS, GRAPH_WAITING, GRAPH_METHODS};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(ShownGraph) graph = shown_graph_read(folder, kinds[i], NULL);
        if (graph)
            show(graph, (ShowStyle){size & 1 ? 2 : SIZE_MAX, size & 2, (long)(size % 120)});
    }
    make_index(reports);

    remove_all(reports, FILES, G_N_ELEMENTS(FILES));
    remove_all(reports, FOLDERS, G_N_ELEMENTS(FOLDERS));
    g_assert_cmpint(g_remove(reports), ==, 0);
    return 0;
}
