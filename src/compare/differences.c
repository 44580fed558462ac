#include "compare/differences.h"

#include <string.h>

typedef struct {
    const char *object, *key; /* `object` is NULL for a key of the result itself */
    const char *title;
    const char *remedy;
} Condition;

static const char ONE_MACHINE[] = "run both sides on one machine";
static const char SAME_OPTIONS[] = "give both sides the same options";

static const Condition CONDITIONS[] = {
    {NULL, "host", "host", ONE_MACHINE},
    {NULL, "arch", "architecture", ONE_MACHINE},
    {"machine", "cpu", "CPU model", ONE_MACHINE},
    {"machine", "cpus", "number of CPUs", ONE_MACHINE},
    {"machine", "kernel", "kernel", ONE_MACHINE},
    {NULL, "settle", "setting --settle", SAME_OPTIONS},
    {NULL, "det", "setting --det", SAME_OPTIONS},
    {"settings", "op", "setting --op", SAME_OPTIONS},
    {"settings", "window", "setting --window", SAME_OPTIONS},
    {"settings", "event", "setting --event", SAME_OPTIONS},
    {"settings", "frequency", "setting --freq", SAME_OPTIONS},
    {"settings", "period", "setting --period", SAME_OPTIONS},
    {"settings", "call_graph", "setting --call-graph", SAME_OPTIONS},
    {NULL, "check", "workload's checksum", "see that both sides do the same work"},
};

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The distinct values among a group's launches as one text, which is empty if none has the key. */
static char *list_values(const Group *group, const Condition *condition)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, cJSON_free, NULL);
    for (guint i = 0; i < group->ok->len; i++) {
        const cJSON *result = group->ok->pdata[i];
        const cJSON *value = json_get(
            condition->object ? json_get(result, condition->object) : result, condition->key);
        if (value)
            g_hash_table_add(values, cJSON_PrintUnformatted(value));
    }
    guint count = 0;
    g_autofree char **texts = (char **)g_hash_table_get_keys_as_array(values, &count);
    qsort(texts, count, sizeof *texts, by_text);
    return g_strjoinv(" and ", texts);
}

/* A report directory is added to, so launches of older code may still be in it. */
static bool pools_runs(const Group *group)
{
    const char *first = json_get_text(group->ok->pdata[0], "suite");
    for (guint i = 1; i < group->ok->len; i++) {
        if (g_strcmp0(json_get_text(group->ok->pdata[i], "suite"), first) != 0)
            return true;
    }
    return false;
}

void differences_warn(const Pair *pair, Warnings *warnings)
{
    if (pools_runs(&pair->sides[SIDE_BASE]) || pools_runs(&pair->sides[SIDE_NEW]))
        warnings_add(warnings,
                     "A side holds several runs of a suite, and their launches are pooled; if the "
                     "code changed between them, run it again into an empty report directory.");
    for (size_t i = 0; i < G_N_ELEMENTS(CONDITIONS); i++) {
        const Condition *condition = &CONDITIONS[i];
        g_autofree char *base = list_values(&pair->sides[SIDE_BASE], condition);
        g_autofree char *new = list_values(&pair->sides[SIDE_NEW], condition);
        if (*base && *new &&strcmp(base, new) != 0)
            warnings_add(warnings,
                         "The %s differs (base %s, new %s), which may itself change the cost; %s.",
                         condition->title, base, new, condition->remedy);
    }
}
