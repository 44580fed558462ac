/* A launch's flamegraphs: as images, and as the data from which launch.js draws any span. */
#include "present/report/launch/sections.h"

#include "base/format.h"
#include "data/result/facts.h"
#include "present/report/html.h"
#include "present/report/launch/page_data.h"
#include "present/report/page.h"
#include "present/store/files.h"

/* From this share on, a gap in the profile is pointed out beside its graph. */
static const double NOTABLE_GAP = 0.1;

void launch_page_add_graph(GString *page, const char *folder, const char *file,
                           const char *description)
{
    g_autofree char *path = files_find(folder, file);
    if (path)
        page_add_graph(page, file, description);
}

static void add_gap_notice(GString *page, const Result *result)
{
    const struct {
        double share;
        const char *what;
    } gaps[] = {
        {result->profile.unnamed, "is in code without names, shown as a file and an offset"},
        {result->profile.truncated, "has stacks that end too soon, under [truncated]"},
        {result->profile.unsampled, "was seen by no sample, and is under [unsampled]"},
        {result->profile.kernel, "is in the kernel, which could not be sampled, under [kernel]"},
    };
    g_autoptr(GString) notice = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        if (gaps[i].share >= NOTABLE_GAP)
            html_add(notice, "<b>%.0f%%</b> of the whole launch %s. ", 100 * gaps[i].share,
                     gaps[i].what);
    }
    if (notice->len && result->warnings->len)
        html_add(notice, "See <a href='#warnings'>the warnings</a> for remedies.");
    if (notice->len)
        g_string_append_printf(page, "<p id='gaps' class='notice warn'>%s</p>\n", notice->str);
}

/* The script is not deferred, so that it has hidden the images before they can start to load. */
static void add_explorer(GString *page, const char *data)
{
    html_add(page,
             "<div class='explorable'><div class='controls'><span class='tabs'>"
             "<button id='show-settled'>Settled</button><button id='show-warmup'>Warm-up</button>"
             "<button id='show-whole'>Whole</button></span>\n"
             "<label>from <input id='from' type='number' min='0' step='any' autocomplete='off'>"
             "</label><label>to <input id='to' type='number' min='0' step='any' "
             "autocomplete='off'> s</label>\n<button id='show-callers'>Callers</button></div>\n"
             "<div id='flame'></div></div>\n<script src='../launch.js'></script>\n");
    g_string_append(page, "<script id='launch-data' type='application/json'>");
    g_string_append(g_string_append(page, data), "</script>\n");
}

void launch_page_add_graphs(GString *page, const Result *result, const StoredTimeline *timeline,
                            const char *folder)
{
    g_autoptr(GString) images = g_string_new(NULL);
    bool whole_first = result_leads_with_whole(result);
    if (whole_first)
        launch_page_add_graph(images, folder, "whole.svg", "The whole launch");
    launch_page_add_graph(images, folder, "settled.svg", "Settled CPU");
    launch_page_add_graph(images, folder, "warmup.svg", "Warm-up");
    if (!whole_first)
        launch_page_add_graph(images, folder, "whole.svg", "The whole launch");
    g_autofree char *data = timeline ? launch_page_data(result, timeline) : NULL;
    if (!images->len && !data)
        return;
    if (!images->len)
        html_add(images, "<p class='muted'>This graph needs scripts, because the launch's folder "
                         "has no picture of it. <code>simmer flame FOLDER -o graph.svg</code> "
                         "draws one.</p>\n");
    html_add(page, "<section id='flamegraph'><h2>Flamegraph</h2>\n");
    add_gap_notice(page, result);
    if (data)
        add_explorer(page, data);
    g_string_append_printf(page, "<div id='images'>\n%s</div></section>\n", images->str);
}

void launch_page_add_waiting(GString *page, const Result *result, const char *folder)
{
    g_autoptr(GString) body = g_string_new(NULL);
    launch_page_add_graph(body, folder, "waiting.svg", "Where threads waited");
    if (!body->len)
        return;
    html_add(page, "<section id='waiting'><h2>Waiting</h2>\n");
    if (result->waiting_s > 0)
        html_add(page,
                 "<p>Its threads were off the CPU for %s in all. The graph leaves out those "
                 "that did no work.</p>\n",
                 format_seconds(result->waiting_s).text);
    g_string_append_printf(page, "%s</section>\n", body->str);
}

void launch_page_add_latency(GString *page, const char *folder)
{
    g_autofree char *text = files_find(folder, "latency.txt");
    g_autofree char *tables = files_find(folder, "latency.html");
    if (!text)
        return;
    html_add(page, "<section id='latency'><h2>Latency</h2>\n<p>Percentiles of each scope: ");
    if (tables)
        html_add(page, "<a href='latency.html'>as tables</a> or ");
    html_add(page, "<a href='latency.txt'>as text</a>.</p>\n");
    launch_page_add_graph(page, folder, "latency.svg", "Self time of the scopes");
    html_add(page, "</section>\n");
}
