/* Parts that several sections of the index share. */
#include "report/index/index.h"

#include "report/format.h"
#include "report/html.h"
#include "report/page.h"

#include <math.h>

void index_add_link(GString *page, const Index *index, const Entry *entry, const char *text)
{
    const char *target = index_links(index, entry)->page;
    if (target)
        html_add(page, "<a href='%p'>%s</a>", target, text);
    else
        html_add(page, "%s", text);
}

void index_add_cost_cell(GString *page, double cpu, const char *unit)
{
    page_begin_cell(page, cpu);
    if (isfinite(cpu))
        html_add(page, "<b>%s</b><span class='muted'>/%s</span></td>", format_cost(cpu).text, unit);
    else
        html_add(page, FORMAT_UNKNOWN "</td>");
}

/* Where a ratio lies on a bar 64 wide, which runs from half to double. */
static double bar_position(double ratio)
{
    return 32 + 31 * fmax(-1, fmin(1, log2(ratio)));
}

static void add_ratio_bar(GString *page, Ratio ratio)
{
    double end = bar_position(ratio.value);
    html_add(page,
             "<svg class='ratio' width='64' height='12' aria-hidden='true'>"
             "<rect x='%.1f' y='2' width='%.1f' height='8'/><path d='M32 0v12",
             fmin(32, end), fabs(end - 32));
    if (isfinite(ratio.low + ratio.high))
        html_add(page, "M%.1f 3v6m0-3H%.1fm0-3v6", bar_position(ratio.low),
                 bar_position(ratio.high));
    html_add(page, "'/></svg>");
}

void index_add_ratio(GString *page, Ratio ratio, bool with_bar)
{
    if (!isfinite(ratio.value))
        return;
    const char *band = ratio.value > BOARD_WITHIN  ? "bad"
                       : ratio.value < BOARD_BELOW ? "good"
                                                   : "level";
    html_add(page, "<span class='%s'><b>%.3f×</b>", band, ratio.value);
    if (with_bar)
        add_ratio_bar(page, ratio);
    html_add(page, "</span>");
}

void index_add_ratio_cells(GString *page, Ratio ratio)
{
    page_begin_cell(page, ratio.value);
    index_add_ratio(page, ratio, true);
    html_add(page, "</td>");
    page_begin_cell(page, ratio.high - ratio.low);
    if (isfinite(ratio.high - ratio.low))
        html_add(page, "%.3f – %.3f", ratio.low, ratio.high);
    html_add(page, "</td>");
}

void index_add_files_cell(GString *page, const Index *index, const Entry *entry)
{
    const Links *links = index_links(index, entry);
    html_add(page, "<td class='links'>");
    if (links->graph)
        html_add(page, "<a href='%p'>flamegraph</a>", links->graph);
    if (links->latency)
        html_add(page, " <a href='%p'>latency</a>", links->latency);
    html_add(page, "</td>");
}

static void add_warning_badge(GString *page, bool shown, const char *text, const char *meaning)
{
    if (shown)
        html_add(page, "<span class='badge warn' title='%s'>%s</span> ", meaning, text);
}

void index_add_row_badges(GString *page, const Row *row)
{
    if (row->failed)
        html_add(page, "<span class='badge bad'>%u failed</span> ", row->failed);
    if (row->workload->checks_disagree)
        html_add(page, "<span class='badge bad'>checksum</span> ");
    if (row->unsettled)
        html_add(page, "<span class='badge warn'>%u unsettled</span> ", row->unsettled);
    add_warning_badge(page, row->workload->noisy, "noisy",
                      "The load from outside differed by over half a core between launches");
    add_warning_badge(page, row_mixes(row, "host"), "hosts differ",
                      "These figures pool launches on different hosts");
    /* A suite's commands may differ by their round's home. */
    add_warning_badge(page, !json_get(row->first->result, "run") && row_mixes(row, "command"),
                      "commands differ", "These figures pool different commands: use --label");
}
