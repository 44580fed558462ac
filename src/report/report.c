#include "report/report.h"

#include "report/html.h"
#include "report/page.h"
#include "report/store.h"

bool report_write_launch(const char *reports, const cJSON *result, GError **error)
{
    g_autofree char *folder = store_find_folder(reports, result);
    if (!folder)
        return error_set(error, "the launch's folder is no longer in %s", reports);
    g_autoptr(GString) page = page_begin("../", json_get_text(result, "label"));
    html_add(page, "<p>%g ms per %s</p>\n", json_get_number(result, "cpu"),
             json_get_text(result, "unit"));
    return page_write(page, folder, "index.html", error);
}

bool report_write_index(const char *reports, Warnings *warnings, GError **error)
{
    g_autoptr(cJSON) results = store_read_brief(reports, warnings, error);
    if (!results)
        return false;
    g_autoptr(GString) page = page_begin("", "Scoreboard");
    g_autoptr(GString) summary = g_string_new(NULL);
    const cJSON *result;
    cJSON_ArrayForEach (result, results) {
        html_add(page, "<p><a href='%p/index.html'>%s</a></p>\n",
                 json_get_text(result, "dir") ?: "", json_get_text(result, "label"));
        markdown_add(summary, "- %s\n", json_get_text(result, "label"));
    }
    return page_write_assets(reports, error) && page_write(page, reports, "index.html", error) &&
           page_write_file(reports, "summary.md", summary->str, error);
}
