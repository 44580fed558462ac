#include "store/walk.h"

#include "store/facts.h"
#include "store/files.h"
#include "store/lock.h"
#include "store/skim.h"
#include "store/store.h"

#include <fcntl.h>

/* The result.json of a folder, less the arrays with the keys `without`; or NULL. */
static cJSON *read_result(const char *folder, const char *const *without)
{
    g_autofree char *path = folder ? files_find(folder, STORE_RESULT) : NULL;
    g_autofree char *text = NULL;
    gsize length;
    return path && g_file_get_contents(path, &text, &length, NULL)
               ? skim_json(text, length, without)
               : NULL;
}

/* The names of the folders whose launches have ended. store_add() holds a folder's lock, so the
 * line of each of these is in the scoreboard by now, unless it was lost. */
static GPtrArray *list_finished(const char *reports)
{
    GPtrArray *finished = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = files_list(reports);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *folder = g_build_filename(reports, names->pdata[i], NULL);
        g_auto(LockedFile) lock = lock_open(folder, O_DIRECTORY | O_NOFOLLOW, NULL);
        g_autofree char *result = lock < 0 ? NULL : files_find(folder, STORE_RESULT);
        if (result)
            g_ptr_array_add(finished, g_strdup(names->pdata[i]));
    }
    return finished;
}

typedef struct {
    const char *reports;
    StoredVisit *visit;
    void *context;
    GHashTable *claimed; /* the names of the folders that have a line */
} Walk;

static bool visit_line(const Walk *walk, cJSON *line, GError **error)
{
    g_autofree char *folder = store_find_folder(walk->reports, line);
    g_autoptr(cJSON) stored =
        read_result(folder, (const char *[]){"series", "windows", "threads", NULL});
    if (stored && !facts_same_launch(line, stored))
        g_clear_pointer(&folder, g_free);
    if (folder)
        g_hash_table_add(walk->claimed, g_strdup(json_get_text(line, "dir")));
    cJSON *singles = json_get(stored, "single_threads");
    if (folder && singles)
        json_set(line, "single_threads", cJSON_DetachItemViaPointer(stored, singles));
    return walk->visit(&(StoredLaunch){line, folder, true}, walk->context, error);
}

static bool visit_unclaimed(const Walk *walk, const char *name, GError **error)
{
    g_autofree char *folder = g_build_filename(walk->reports, name, NULL);
    g_autoptr(cJSON) result = read_result(folder, (const char *[]){NULL});
    if (!facts_workload(result))
        return true;
    json_set_text(result, "dir", name);
    g_autofree char *usable = store_find_folder(walk->reports, result);
    return !usable || walk->visit(&(StoredLaunch){result, folder, false}, walk->context, error);
}

bool store_walk(const char *path, StoredVisit *visit, void *context, Warnings *warnings,
                GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *reports = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *scoreboard = g_build_filename(path, STORE_SCOREBOARD, NULL);
    g_autoptr(GPtrArray) finished = list_finished(path);
    g_autoptr(GHashTable) claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {reports, visit, context, claimed};

    if (!finished->len || g_file_test(scoreboard, G_FILE_TEST_EXISTS)) {
        g_autoptr(StoreReader) reader = store_reader_open(path, warnings, error);
        if (!reader)
            return false;
        for (cJSON *next; (next = store_reader_next(reader, (const char *[]){NULL}));) {
            g_autoptr(cJSON) line = next;
            if (!visit_line(&walk, line, error))
                return false;
        }
    }
    for (unsigned i = 0; i < finished->len; i++) {
        if (!g_hash_table_contains(claimed, finished->pdata[i]) &&
            !visit_unclaimed(&walk, finished->pdata[i], error))
            return false;
    }
    return true;
}
