#include "suite/plan.h"

#include "launch/launch.h"
#include "launch/result.h"
#include "store/store.h"

#include <string.h>

enum { MOST_STEPS = 1000000 };

GPtrArray *plan_list_reports(const Suite *suite)
{
    GPtrArray *list = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < suite->entries->len; i++) {
        const SuiteEntry *entry = suite->entries->pdata[i];
        for (guint role = 0; role < entry->roles->len; role++) {
            char *reports = (char *)suite_reports(suite_role(entry, role)->options);
            if (g_hash_table_add(seen, reports))
                g_ptr_array_add(list, reports);
        }
    }
    return list;
}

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

/* Returns key → result (or NULL) for each role of each step. Ids begin with their time, and only
 * the latest counts: a directory may also hold earlier runs of the suite. */
static GHashTable *match_results(Plan *plan, const GPtrArray *stores)
{
    GHashTable *stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->steps->len; i++) {
        const Step *step = &g_array_index(plan->steps, Step, i);
        for (guint role = 0; role < step->entry->roles->len; role++)
            g_hash_table_insert(stored, key_of_role(step, role), NULL);
    }
    for (guint i = 0; i < stores->len; i++) {
        cJSON *result;
        cJSON_ArrayForEach (result, (cJSON *)stores->pdata[i]) {
            g_autofree char *key = key_of_result(result);
            const char *id = json_get_text(result, "suite");
            if (!key || !g_hash_table_contains(stored, key) || g_strcmp0(id, plan->id) < 0)
                continue;
            g_free(plan->id);
            plan->id = g_strdup(id);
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

static bool leave_out_stored(Plan *plan, const Suite *suite, Warnings *warnings, GError **error)
{
    g_autoptr(GPtrArray) folders = plan_list_reports(suite);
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
    g_autoptr(GHashTable) stored = match_results(plan, stores);
    guint kept = 0;
    for (guint i = 0; i < plan->steps->len; i++) {
        Step step = g_array_index(plan->steps, Step, i);
        bool failed = false;
        if (has_run(&step, stored, plan->id, &failed))
            plan->failed += failed;
        else
            g_array_index(plan->steps, Step, kept++) = step;
    }
    plan->done = plan->steps->len - kept;
    g_array_set_size(plan->steps, kept);
    return true;
}

static bool list_steps(GArray *steps, const Suite *suite, Shard shard, GError **error)
{
    for (unsigned round = 1, added = 1; added > 0; round++) {
        added = 0;
        for (guint i = 0; i < suite->entries->len; i++) {
            const SuiteEntry *entry = suite->entries->pdata[i];
            bool is_ours = shard.count == 0 || entry->workload % shard.count == shard.index - 1;
            if (is_ours && round <= entry->rounds) {
                g_array_append_vals(steps, &(Step){entry, i, round}, 1);
                added++;
            }
        }
        if (steps->len > MOST_STEPS)
            return error_set(error, "a suite may make at most %d launches; lower its rounds",
                             MOST_STEPS);
    }
    return true;
}

Plan *plan_new(const Suite *suite, Shard shard, bool resume, Warnings *warnings, GError **error)
{
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->shard = shard;
    plan->steps = g_array_new(false, false, sizeof(Step));
    if (!list_steps(plan->steps, suite, shard, error) ||
        (resume && !leave_out_stored(plan, suite, warnings, error)))
        return NULL;
    if (!plan->id) {
        g_autoptr(GDateTime) now = g_date_time_new_now_utc();
        plan->id = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");
    }
    return g_steal_pointer(&plan);
}

void plan_free(Plan *plan)
{
    g_array_unref(plan->steps);
    g_free(plan->id);
    g_free(plan);
}

static bool check_meta(const SuiteEntry *entry, const GPtrArray *pairs, GError **error)
{
    static const char *const OWN[] = {"suite", "run", "mode", NULL};
    static const char *const OF_VARIANTS[] = {"variant", "base", NULL};
    for (guint i = 0; i < pairs->len; i++) {
        g_autofree char *key = g_strndup(pairs->pdata[i], strcspn(pairs->pdata[i], "="));
        if (result_is_measured_key(key) || g_strv_contains(OWN, key) ||
            (entry->variant && g_strv_contains(OF_VARIANTS, key)))
            return error_set(error, "%s: 'meta': simmer sets '%s' itself; choose another name",
                             entry->place, key);
    }
    return true;
}

/* Only wrong usage is the suite's fault. A program that is not there fails its own launches, and
 * may yet be made by an earlier workload. */
static bool check_usage(const SuiteEntry *entry, const LaunchOptions *given, GError **error)
{
    g_autoptr(LaunchOptions) options = launch_options_new();
    /* Any home will do, since nothing is started. */
    if (given->wl)
        launch_options_set(options, "home", suite_reports(given), NULL);
    launch_options_set(options, "label", entry->label, NULL);
    suite_apply_options(options, given);
    g_autoptr(GError) fault = NULL;
    Launch *launch = launch_new(options, &fault);
    g_clear_pointer(&launch, launch_free);
    return !g_error_matches(fault, SIMMER_ERROR, SIMMER_ERROR_USAGE) ||
           error_set(error, "%s: %s", entry->place, fault->message);
}

static bool check_entry(const SuiteEntry *entry, GError **error)
{
    for (guint i = 0; i < entry->roles->len; i++) {
        const LaunchOptions *options = suite_role(entry, i)->options;
        /* Another host has its own files and events. */
        if (!check_meta(entry, options->meta, error) ||
            (!options->host && !check_usage(entry, options, error)))
            return false;
    }
    return true;
}

bool plan_check(const Plan *plan, GError **error)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plan->steps->len; i++) {
        const SuiteEntry *entry = g_array_index(plan->steps, Step, i).entry;
        if (g_hash_table_add(checked, (void *)entry) && !check_entry(entry, error))
            return false;
    }
    return true;
}

char *plan_label(const Step *step, const char *role)
{
    GString *label = g_string_new(step->entry->label);
    if (role)
        g_string_append_printf(label, "-%s", role);
    if (step->entry->variant)
        g_string_append_printf(label, "-%s", step->entry->variant);
    if (step->entry->rounds > 1)
        g_string_append_printf(label, "-%u", step->round);
    return g_string_free(label, false);
}
