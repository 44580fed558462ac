#include "cli/summary.h"

#include "cli/command.h"
#include "cli/summary_jit.h"

#include <math.h>

enum { SHOWN_FUNCTIONS = 5, LONGEST_NAME = 100 };

static void print_warnings(const cJSON *result)
{
    g_autoptr(Warnings) warnings = warnings_new();
    const cJSON *warning;
    cJSON_ArrayForEach (warning, json_get(result, "warnings")) {
        if (cJSON_IsString(warning))
            warnings_add(warnings, "%s", warning->valuestring);
    }
    cli_warn(warnings);
}

static void print_cost(const cJSON *result, const char *label)
{
    double cpu = json_get_number(result, "cpu"), cpu_s = json_get_number(result, "cpu_s");
    if (isnan(cpu_s))
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    if (isnan(cpu)) {
        g_string_printf(line, "%s: no settled cost", label);
    } else {
        const cJSON *interval = json_get(result, "cpu_ci");
        double low = json_number_at(interval, 0);
        double high = json_number_at(interval, 1);
        g_string_printf(line, "%s: %.*g ms of CPU per %s", label, cpu < 1e4 ? 4 : 9,
                        cpu < 1e4 ? cpu : round(cpu), json_get_text(result, "unit"));
        if (isfinite(high - low) && cpu > 0)
            g_string_append_printf(line, " (±%.1f%%)", 50 * (high - low) / cpu);
        double from = json_number_at(cJSON_GetArrayItem(json_get(result, "settled_spans"), 0), 0);
        if (!isnan(from))
            g_string_append_printf(line, ", settled from %.1f s", from);
    }
    if (json_get_text(result, "warmup"))
        g_string_append_printf(line, " (%s)", json_get_text(result, "warmup"));
    cli_say("%s", line->str);

    g_string_printf(line, "  %.2f s of CPU in %.2f s", cpu_s, json_get_number(result, "wall_s"));
    if (!isnan(json_get_number(result, "rss_peak")))
        g_string_append_printf(line, ", peak RSS %.1f MiB", json_get_number(result, "rss_peak"));
    cli_say("%s", line->str);
}

static void print_functions(const cJSON *result)
{
    for (int i = 0; i < SHOWN_FUNCTIONS; i++) {
        const cJSON *function = cJSON_GetArrayItem(json_get(result, "functions"), i);
        const char *name = json_get_text(function, "name");
        if (!name)
            return;
        double ms = json_get_number(function, "ms");
        g_autofree char *cost = isnan(ms) ? g_strdup("") : g_strdup_printf("%9.4g ms  ", ms);
        bool cut = g_utf8_strlen(name, -1) > LONGEST_NAME;
        g_autofree char *shown = cut ? g_utf8_substring(name, 0, LONGEST_NAME) : g_strdup(name);
        cli_say("  %5.1f%%  %s%s%s", 100 * json_get_number(function, "share"), cost, shown,
                cut ? "…" : "");
    }
}

void summary_print(const cJSON *result, const char *reports)
{
    const char *label = json_get_text(result, "label"), *dir = json_get_text(result, "dir");
    print_warnings(result);
    print_cost(result, label);
    summary_print_jit(result);
    print_functions(result);
    if (!json_get_bool(result, "ok"))
        cli_say("%s failed: %s", label, json_get_text(result, "err"));
    g_autofree char *page = g_build_filename(reports, dir ? dir : "", "index.html", NULL);
    if (g_file_test(page, G_FILE_TEST_EXISTS))
        cli_say("Open %s", page);
}
