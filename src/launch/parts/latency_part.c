/* --latency: analyses the trace that the program wrote, and only what this launch wrote of it. */
#include "launch/parts/parts.h"

#include "latency/self_time.h"
#include "latency/text.h"
#include "report/format.h"
#include "report/html.h"
#include "report/page.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAIL_BYTES = 4096 };

typedef struct {
    LaunchPart part;
    char *path;
    struct stat old; /* the file before the launch; zeroes if there was none */
    GBytes *old_tail;
} LatencyPart;

/* The bytes that lead up to `end`. */
static GBytes *read_tail(const char *path, off_t end)
{
    char bytes[TAIL_BYTES];
    off_t start = MAX(0, end - TAIL_BYTES);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return g_bytes_new(NULL, 0);
    ssize_t length = pread(descriptor, bytes, end - start, start);
    close(descriptor);
    return g_bytes_new(bytes, MAX(length, 0));
}

static bool prepare(LaunchPart *part, Launch *launch, GError **error)
{
    LatencyPart *latency = (LatencyPart *)part;
    latency->path = g_canonicalize_filename(launch->options->latency, launch->plan.cwd);
    if (stat(latency->path, &latency->old) == 0 && !S_ISREG(latency->old.st_mode))
        return error_set(error, "--latency: %s is not a plain file", latency->path);
    latency->old_tail = read_tail(latency->path, latency->old.st_size);
    /* gRPC writes its trace where this says. */
    launch->plan.environment =
        g_environ_setenv(launch->plan.environment, "LATENCY_TRACE", latency->path, false);
    return true;
}

static FlameLines *open_new_lines(const LatencyPart *latency, GError **error)
{
    const struct stat *old = &latency->old;
    struct stat now;
    if (stat(latency->path, &now) != 0 || !S_ISREG(now.st_mode)) {
        error_set(error, "the program wrote no file %s", latency->path);
        return NULL;
    }
    bool same_file = now.st_dev == old->st_dev && now.st_ino == old->st_ino;
    if (same_file && now.st_size == old->st_size && now.st_mtim.tv_sec == old->st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == old->st_mtim.tv_nsec) {
        error_set(error, "%s is from before this launch, which did not write to it", latency->path);
        return NULL;
    }
    g_autoptr(GBytes) tail = read_tail(latency->path, old->st_size);
    bool appended =
        same_file && now.st_size > old->st_size && g_bytes_equal(tail, latency->old_tail);
    return flame_lines_open_at(latency->path, appended ? old->st_size : 0, error);
}

static void add_table(GString *page, const Table *table, const Trace *trace)
{
    html_add(page,
             "<h2>Count: %s <span class='muted'>%.1f%% of the stacks</span></h2>\n"
             "<div class='scroll'><table>\n<thead><tr>",
             format_count((double)table->stacks).text,
             100.0 * (double)table->stacks / (double)trace->stacks);
    for (unsigned column = 0; column < table->columns; column++)
        html_add(page, "<th class='%s'>%s</th>", column ? "num" : "", table_cell(table, 0, column));
    html_add(page, "</tr></thead>\n<tbody>\n");
    for (unsigned row = 1; row < table->rows; row++) {
        html_add(page, "<tr>");
        for (unsigned column = 0; column < table->columns; column++)
            html_add(page, "<td class='%s'>%s</td>", column ? "num" : "name",
                     table_cell(table, row, column));
        html_add(page, "</tr>\n");
    }
    html_add(page, "</tbody></table></div>\n");
}

static bool write_files(const Launch *launch, const Trace *trace, GError **error)
{
    g_autoptr(GPtrArray) tables = tables_new(trace, false);
    g_autofree char *title = g_strdup_printf("%s: latency", launch->plan.label);
    g_autoptr(GString) text = g_string_new(NULL), graph = g_string_new(NULL);
    text_write_tables(tables, TEXT_SIMPLE, true, text);
    self_time_draw(trace, title, graph);

    g_autoptr(GString) page = page_begin("../", title);
    html_add(page,
             "<p class='lead'>Times are p50/p90/p99 in microseconds, for the groups that make "
             "up 99%% of the stacks. See also <a href='index.html'>the launch</a>, and "
             "<a href='latency.txt'>these tables as text</a>.</p>\n");
    page_add_graph(page, "latency.svg", "Self time of the scopes");
    for (guint i = 0; i < tables->len; i++)
        add_table(page, tables->pdata[i], trace);
    return page_write_file(launch->folder, "latency.txt", text->str, error) &&
           page_write_file(launch->folder, "latency.svg", graph->str, error) &&
           page_write(page, launch->folder, "latency.html", error);
}

static void describe(LaunchPart *part, Launch *launch, cJSON *result)
{
    json_set(result, "latency", cJSON_CreateNull());
    g_autoptr(GError) error = NULL;
    g_autoptr(FlameLines) lines = open_new_lines((LatencyPart *)part, &error);
    g_autoptr(Trace) trace = lines ? trace_read(lines, launch->warnings, &error) : NULL;
    if (!trace) {
        warnings_add(launch->warnings,
                     "There is no latency report: %s. Check that --latency names the trace that "
                     "the program writes, and that it writes all of it before it ends.",
                     error->message);
    } else if (!write_files(launch, trace, &error)) {
        launch_fail(launch, "%s", error->message);
    } else {
        cJSON *latency = json_set(result, "latency", cJSON_CreateObject());
        json_set_number(latency, "stacks", (double)trace->stacks, 0);
        json_set_number(latency, "groups", trace->groups->len, 0);
    }
}

static void free_part(LaunchPart *part)
{
    LatencyPart *latency = (LatencyPart *)part;
    g_clear_pointer(&latency->old_tail, g_bytes_unref);
    g_free(latency->path);
    g_free(latency);
}

bool latency_part_add(Launch *launch, G_GNUC_UNUSED GError **error)
{
    if (launch->options->latency) {
        LatencyPart *latency = g_new0(LatencyPart, 1);
        latency->part = (LaunchPart){.prepare = prepare, .describe = describe, .free = free_part};
        launch_add_part(launch, &latency->part);
    }
    return true;
}
