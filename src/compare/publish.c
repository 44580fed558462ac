#include "compare/publish.h"

#include "compare/describe.h"
#include "compare/page.h"
#include "flame/svg.h"
#include "report/html.h"
#include "report/page.h"
#include "report/report.h"
#include "store/files.h"
#include "store/store.h"

#include <glib/gstdio.h>

/* Graphs are numbered, so a shorter comparison would leave the last ones of a longer behind. */
static void remove_graphs(const char *folder)
{
    g_autoptr(GPtrArray) names = files_list(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_pattern_match_simple("w*.svg", names->pdata[i]))
            g_unlink(path);
    }
}

static bool write_graph(const Comparison *comparison, guint index, const char *folder,
                        GError **error)
{
    const ComparedWorkload *workload = comparison_workload(comparison, index);
    g_autofree char *unit = g_strconcat("ms/", workload->unit, NULL);
    g_autofree char *subtitle = g_strdup_printf("%s against %s: %s", comparison->names[SIDE_NEW],
                                                comparison->names[SIDE_BASE],
                                                describe_change(workload->judgement.ratio).text);
    g_autoptr(GString) svg = g_string_new(NULL);
    flame_write_svg(workload->tree,
                    &(FlameStyle){.title = workload->title, .subtitle = subtitle, .unit = unit},
                    svg);
    g_autofree char *name = g_strdup_printf("w%u.svg", index + 1);
    return page_write_file(folder, name, svg->str, error);
}

static void add_summary_row(GString *out, const ComparedWorkload *workload)
{
    enum { LONGEST_CELL = 120 };
    const Judgement *judgement = &workload->judgement;
    g_autofree char *finding = describe_finding(workload);
    g_autofree char *short_title = format_shortened(workload->title, LONGEST_CELL);
    g_autofree char *short_finding = format_shortened(finding, LONGEST_CELL);
    markdown_add(out, judgement->verdict == VERDICT_REGRESSED ? "| %s | **%s** |" : "| %s | %s |",
                 short_title, describe_outcome(workload));
    markdown_add(out, " %s | %s | %s | %s | %s | %s |\n", describe_change(judgement->ratio).text,
                 describe_interval(judgement->ratio_ci).text, format_cost(judgement->base).text,
                 format_cost(judgement->new).text, workload->unit, short_finding);
}

/* Short enough to leave room for the scoreboard in a pull request comment. */
static GString *summarize(const Comparison *comparison)
{
    enum { MOST_ROWS = 25, MOST_WARNINGS = 8, LONGEST_SENTENCE = 400 };
    g_autofree char *headline = describe_headline(comparison);
    g_autofree char *short_headline = format_shortened(headline, LONGEST_SENTENCE);
    GString *out = g_string_new(NULL);
    markdown_add(out, "## Comparison: %s\n\n%s\n\n%s against %s, at a threshold of %s%%.\n\n",
                 verdict_name(comparison->verdict), short_headline, comparison->names[SIDE_NEW],
                 comparison->names[SIDE_BASE], format_fixed(comparison->threshold, 1, "").text);
    markdown_add(out, "| Workload | Verdict | Change | 95%% interval | Base | New | Per | Note |\n"
                      "|---|---|--:|--:|--:|--:|---|---|\n");
    guint count = comparison->workloads->len;
    for (guint i = 0; i < MIN(count, MOST_ROWS); i++)
        add_summary_row(out, comparison_workload(comparison, i));
    if (count > MOST_ROWS)
        markdown_add(out, "\n%u more are on the report's comparison page.\n", count - MOST_ROWS);
    for (guint i = 0; i < MIN(comparison->warnings->len, MOST_WARNINGS); i++) {
        g_autofree char *warning =
            format_shortened(comparison->warnings->pdata[i], LONGEST_SENTENCE);
        markdown_add(out, i == 0 ? "\n- %s\n" : "- %s\n", warning);
    }
    return out;
}

bool publish_comparison(const Comparison *comparison, const char *reports, GError **error)
{
    g_autofree char *folder = g_build_filename(reports, STORE_COMPARISON, NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
        return error_set(error, "%s is a link, which may lead out of the report", folder);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set_errno(error, "cannot create %s", folder);
    remove_graphs(folder);
    for (guint i = 0; i < comparison->workloads->len; i++) {
        if (comparison_workload(comparison, i)->tree && !write_graph(comparison, i, folder, error))
            return false;
    }
    g_autoptr(GString) page = comparison_page(comparison, reports);
    g_autoptr(GString) summary = summarize(comparison);
    g_autoptr(cJSON) json = describe_as_json(comparison);
    g_autofree char *line = json_to_line(json);
    return page_write(page, folder, "index.html", error) &&
           page_write_file(folder, "summary.md", summary->str, error) &&
           page_write_file(folder, "compare.json", line, error) &&
           report_write_index(reports, NULL, error);
}
