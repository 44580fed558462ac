#include "suite/resume.h"

#include "store/store.h"

#include <string.h>

static char *key_of(const char *wl, const char *variant, const char *round)
{
    return g_strjoin("\n", wl, variant ?: "", round, NULL);
}

static char *key_of_role(const Step *step, guint role)
{
    g_autofree char *wl = suite_role_wl(step->entry, suite_role(step->entry, role));
    g_autofree char *round = g_strdup_printf("%u", step->round);
    return key_of(wl, step->entry->variant, round);
}

/* NULL for a result that no suite made. */
static char *key_of_result(const cJSON *result)
{
    const char *wl = json_get_text(result, "wl"), *round = json_get_text(result, "run");
    return wl && round && json_get_text(result, "suite")
               ? key_of(wl, json_get_text(result, "variant"), round)
               : NULL;
}

/* Returns key → result (or NULL) for each role of each step, and the id of the latest run that has
 * one: a directory may also hold earlier runs of the suite. Ids begin with their time. */
static GHashTable *match_results(const Schedule *schedule, const GPtrArray *stores,
                                 const char **latest)
{
    GHashTable *stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < schedule->steps->len; i++) {
        const Step *step = &g_array_index(schedule->steps, Step, i);
        for (guint role = 0; role < step->entry->roles->len; role++)
            g_hash_table_insert(stored, key_of_role(step, role), NULL);
    }
    for (guint i = 0; i < stores->len; i++) {
        cJSON *result;
        cJSON_ArrayForEach (result, (cJSON *)stores->pdata[i]) {
            g_autofree char *key = key_of_result(result);
            const char *id = json_get_text(result, "suite");
            if (!key || !g_hash_table_contains(stored, key) || g_strcmp0(id, *latest) < 0)
                continue;
            *latest = id;
            g_hash_table_insert(stored, g_steal_pointer(&key), result);
        }
    }
    return stored;
}

/* A launch that failed by itself has run, and stays a failure. */
static bool has_run(const Step *step, GHashTable *stored, const char *id, bool *failed)
{
    for (guint role = 0; role < step->entry->roles->len; role++) {
        g_autofree char *key = key_of_role(step, role);
        const cJSON *result = g_hash_table_lookup(stored, key);
        if (!result || strcmp(json_get_text(result, "suite"), id) != 0 ||
            json_get_number(result, "signal") > 0)
            return false;
        *failed = *failed || !json_get_bool(result, "ok");
    }
    return true;
}

bool resume_schedule(Schedule *schedule, const Suite *suite, Warnings *warnings, GError **error)
{
    g_autoptr(GPtrArray) folders = suite_list_reports(suite);
    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], STORE_SCOREBOARD, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        cJSON *results = store_read_brief(path, warnings, error);
        if (!results)
            return false;
        g_ptr_array_add(stores, results);
    }
    const char *latest = NULL;
    g_autoptr(GHashTable) stored = match_results(schedule, stores, &latest);
    if (!latest)
        return true;
    g_free(schedule->id);
    schedule->id = g_strdup(latest);
    guint kept = 0;
    for (guint i = 0; i < schedule->steps->len; i++) {
        Step step = g_array_index(schedule->steps, Step, i);
        bool failed = false;
        if (has_run(&step, stored, schedule->id, &failed))
            schedule->failed += failed;
        else
            g_array_index(schedule->steps, Step, kept++) = step;
    }
    schedule->done = schedule->steps->len - kept;
    g_array_set_size(schedule->steps, kept);
    return true;
}
