/* Makes the pages of a report directory again. */
#include "report/report.h"

#include "flame/folded.h"
#include "flame/svg.h"
#include "report/files.h"
#include "report/index.h"
#include "report/lock.h"
#include "report/page.h"
#include "report/store.h"
#include "report/stored.h"

#include <fcntl.h>
#include <string.h>

static const char *const GRAPHS[] = {"whole", "settled", "warmup", "compile"};

typedef struct {
    const char *reports;
    Warnings *warnings;
    unsigned restored;
} Rebuild;

static void draw(const FlameTree *tree, const cJSON *result, const char *name, GString *svg)
{
    const cJSON *profile = json_get(result, "profile");
    bool clock = !cJSON_IsFalse(json_get(profile, "clock"));
    double ops = json_get_number(result, "settled_ops");
    bool per_op = strcmp(name, "settled") == 0 && ops > 0;
    g_autofree char *unit = g_strconcat(clock ? "ms" : json_get_text(profile, "event") ?: "events",
                                        per_op ? "/" : NULL, json_get_text(result, "unit"), NULL);
    FlameStyle style = {.title = json_get_text(result, "label"),
                        .subtitle = name,
                        .scale = (clock ? 0.001 : 1) / (per_op ? ops : 1),
                        .unit = unit};
    flame_write_svg(tree, &style, svg);
}

static bool restore_graph(const Rebuild *rebuild, const char *folder, const cJSON *result,
                          const char *name, GError **error)
{
    g_autofree char *svg_name = g_strconcat(name, ".svg", NULL);
    g_autofree char *folded_name = g_strconcat(name, ".folded", NULL);
    g_autofree char *drawn = files_find(folder, svg_name);
    g_autofree char *folded = drawn ? NULL : files_find(folder, folded_name);
    if (!folded)
        return true;
    g_autoptr(FlameTree) tree = flame_tree_new();
    g_autoptr(GError) damage = NULL;
    if (!flame_read_folded_file(tree, FLAME_AFTER, folded, 1, &damage)) {
        warnings_add(rebuild->warnings,
                     "A lost flamegraph cannot be drawn again: %s. Mend that file.",
                     damage->message);
        return true;
    }
    g_autoptr(GString) svg = g_string_new(NULL);
    draw(tree, result, name, svg);
    return page_write_file(folder, svg_name, svg->str, error);
}

static bool rebuild_launch(const StoredLaunch *launch, void *context, GError **error)
{
    Rebuild *rebuild = context;
    if (!launch->has_line) {
        g_autofree char *scoreboard = g_build_filename(rebuild->reports, STORE_SCOREBOARD, NULL);
        if (!store_append(scoreboard, launch->result, error))
            return false;
        rebuild->restored++;
    }
    g_autofree char *folder = launch->folder
                                  ? g_strdup(launch->folder)
                                  : store_restore_folder(rebuild->reports, launch->result);
    for (size_t i = 0; folder && i < G_N_ELEMENTS(GRAPHS); i++) {
        if (!restore_graph(rebuild, folder, launch->result, GRAPHS[i], error))
            return false;
    }
    return !folder || report_write_launch(rebuild->reports, launch->result, error);
}

static bool rebuild_launches(Rebuild *rebuild, GError **error)
{
    /* Two rebuilds at once would each restore the same lines. */
    g_auto(LockedFile) lock G_GNUC_UNUSED = lock_open(rebuild->reports, O_DIRECTORY, NULL);
    return stored_visit_all(rebuild->reports, rebuild_launch, rebuild, rebuild->warnings, error);
}

bool report_rebuild(const char *reports, Warnings *warnings, GError **error)
{
    Rebuild rebuild = {reports, warnings};
    if (!rebuild_launches(&rebuild, error))
        return false;
    if (rebuild.restored)
        warnings_add(warnings,
                     "%s lacked the line of %u launch%s, now restored from " STORE_RESULT
                     ". To drop a launch, delete both its line and its folder.",
                     reports, rebuild.restored, rebuild.restored > 1 ? "es" : "");
    return index_write(reports, warnings, warnings, error);
}
