/* The end of a launch's page: its latency report, log, remaining keys and files. */
#include "report/launch_page.h"

#include "report/html.h"
#include "store/files.h"

#include <string.h>

enum { LOG_BYTES = 8192, MOST_FILES = 100, MOST_VALUE_BYTES = 2000 };

/* Keys that other sections show. */
static const char *const SHOWN[] = {"label",          "command",   "ok",      "err",
                                    "warnings",       "series",    "windows", "threads",
                                    "single_threads", "functions", "tiers",   "never_optimised",
                                    "settled_spans",  NULL};

void launch_add_latency(GString *page, const char *folder)
{
    g_autofree char *text = files_find(folder, "latency.txt");
    g_autofree char *tables = files_find(folder, "latency.html");
    if (!text)
        return;
    html_add(page, "<section id='latency'><h2>Latency</h2>\n<p>Percentiles of each scope: ");
    if (tables)
        html_add(page, "<a href='latency.html'>as tables</a> or ");
    html_add(page, "<a href='latency.txt'>as text</a>.</p>\n");
    launch_add_graph(page, folder, "latency.svg", "Self time of the scopes");
    html_add(page, "</section>\n");
}

/* Op lines would crowd out all else, so a run of equal lines is shown once, with its length. */
static void add_log_lines(GString *page, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0, run; lines[i]; i += run) {
        for (run = 1; g_strcmp0(lines[i + run], lines[i]) == 0;)
            run++;
        html_add(page, "%s", lines[i]);
        if (run > 1 && *lines[i])
            html_add(page, " <span class='muted'>× %u</span>", run);
        html_add(page, "\n");
    }
}

void launch_add_log(GString *page, const char *folder)
{
    g_autofree char *path = files_find(folder, "log.txt");
    g_autoptr(GMappedFile) log = path ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = log ? g_mapped_file_get_length(log) : 0;
    if (!size)
        return;
    const char *bytes = g_mapped_file_get_contents(log);
    size_t start = size - MIN(size, LOG_BYTES);
    const char *line_end = start ? memchr(bytes + start, '\n', LOG_BYTES / 2) : NULL;
    start = line_end ? (size_t)(line_end + 1 - bytes) : start;
    g_autofree char *tail = g_utf8_make_valid(bytes + start, size - start);
    /* A terminal's colour codes are noise here. */
    g_autoptr(GRegex) codes = g_regex_new("\\e\\[[0-9;?]*[A-Za-z]", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(codes, tail, -1, 0, "", 0, NULL);
    html_add(page,
             "<section><h2>Log <a class='muted' href='log.txt'>%s</a></h2>\n<div id='log'><pre>",
             start ? "the end of log.txt" : "log.txt");
    add_log_lines(page, g_strchomp(plain));
    html_add(page, "</pre></div></section>\n");
}

static void add_detail(GString *page, const char *parent, const cJSON *value)
{
    g_autofree char *text =
        cJSON_IsString(value) ? g_strdup(value->valuestring) : g_strchomp(json_to_line(value));
    if (!cJSON_IsNull(value) && strlen(text) <= MOST_VALUE_BYTES)
        html_add(page, "<div><dt>%s%s%s</dt><dd>%s</dd></div>\n", parent, *parent ? "." : "",
                 value->string, text);
}

void launch_add_details(GString *page, const cJSON *result)
{
    html_add(page, "<section><h2>All figures and settings</h2>\n<dl id='keys'>\n");
    const cJSON *member, *inner;
    cJSON_ArrayForEach (member, result) {
        if (g_strv_contains(SHOWN, member->string))
            continue;
        if (!cJSON_IsObject(member)) {
            add_detail(page, "", member);
            continue;
        }
        cJSON_ArrayForEach (inner, member)
            add_detail(page, member->string, inner);
    }
    html_add(page, "</dl></section>\n");
}

void launch_add_files(GString *page, const char *folder)
{
    g_autoptr(GPtrArray) names = files_list_below(folder);
    html_add(page, "<section><h2>Files</h2>\n<p id='files'>\n");
    unsigned count = 0;
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (strcmp(name, "index.html") != 0 && ++count <= MOST_FILES)
            html_add(page, "<a href='%p'>%s</a>\n", name, name);
    }
    if (count > MOST_FILES)
        html_add(page, "and %u more", count - MOST_FILES);
    html_add(page, "</p></section>\n");
}
