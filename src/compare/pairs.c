#include "compare/pairs.h"

#include "store/facts.h"

#include <string.h>

/* The groups of one workload. */
typedef struct {
    const char *wl;
    GArray *groups[SIDES]; /* of Group, one for each variant */
} Workload;

static const char *variant_of(const cJSON *result)
{
    return facts_variant(result) ?: "native";
}

static void clear_group(void *group)
{
    g_ptr_array_unref(((Group *)group)->ok);
}

static void clear_pair(void *pair)
{
    for (Side side = 0; side < SIDES; side++)
        clear_group(&((Pair *)pair)->sides[side]);
}

static void free_workload(void *workload)
{
    for (Side side = 0; side < SIDES; side++)
        g_array_unref(((Workload *)workload)->groups[side]);
    g_free(workload);
}

static Group *find_group(const GArray *groups, const char *variant)
{
    for (guint i = 0; i < groups->len; i++) {
        if (strcmp(g_array_index(groups, Group, i).variant, variant) == 0)
            return &g_array_index(groups, Group, i);
    }
    return NULL;
}

static void add_launch(GArray *groups, const cJSON *result)
{
    if (!find_group(groups, variant_of(result)))
        g_array_append_vals(groups, &(Group){variant_of(result), g_ptr_array_new()}, 1);
    Group *group = find_group(groups, variant_of(result));
    if (facts_succeeded(result))
        g_ptr_array_add(group->ok, (void *)result);
    else if (group->failed++ == 0)
        group->failure = json_get_text(result, "err");
}

static Workload *find_workload(GPtrArray *workloads, GHashTable *by_name, const char *wl)
{
    Workload *workload = g_hash_table_lookup(by_name, wl);
    if (workload)
        return workload;
    workload = g_new0(Workload, 1);
    workload->wl = wl;
    for (Side side = 0; side < SIDES; side++) {
        workload->groups[side] = g_array_new(false, false, sizeof(Group));
        g_array_set_clear_func(workload->groups[side], clear_group);
    }
    g_hash_table_insert(by_name, (void *)wl, workload);
    g_ptr_array_add(workloads, workload);
    return workload;
}

/* `bases` gives the base variant of each workload if the sources are one report; else it is NULL.
 */
static bool belongs_to(Side side, const Source *source, GHashTable *bases, const cJSON *result)
{
    const char *variant = variant_of(result);
    if (json_get_number(result, "signal") > 0 ||
        (source->variant && strcmp(variant, source->variant) != 0))
        return false;
    return !bases || g_str_equal(variant, g_hash_table_lookup(bases, facts_workload(result))) ==
                         (side == SIDE_BASE);
}

static GPtrArray *gather_workloads(const Source sources[SIDES], GHashTable *bases)
{
    GPtrArray *workloads = g_ptr_array_new_with_free_func(free_workload);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (Side side = 0; side < SIDES; side++) {
        const cJSON *result;
        cJSON_ArrayForEach (result, sources[side].results) {
            if (!belongs_to(side, &sources[side], bases, result))
                continue;
            Workload *workload = find_workload(workloads, by_name, facts_workload(result));
            add_launch(workload->groups[side], result);
        }
    }
    return workloads;
}

static Group share_group(const Group *group)
{
    if (!group)
        return (Group){.ok = g_ptr_array_new()};
    g_ptr_array_ref(group->ok);
    return *group;
}

static void add_pair(GArray *pairs, const char *wl, const char *variant, const Group *base,
                     const Group *new)
{
    Pair pair = {wl, variant, {share_group(base), share_group(new)}};
    g_array_append_val(pairs, pair);
}

/* With `one_base`, every new variant meets the same base group; otherwise its namesake. */
static void pair_workload(GArray *pairs, const Workload *workload, bool one_base)
{
    const GArray *bases = workload->groups[SIDE_BASE], *news = workload->groups[SIDE_NEW];
    bool several = bases->len > 1 || news->len > 1;
    const Group *only_base = bases->len ? &g_array_index(bases, Group, 0) : NULL;
    one_base = one_base || !several;
    for (guint i = 0; i < news->len; i++) {
        const Group *new = &g_array_index(news, Group, i);
        add_pair(pairs, workload->wl, several ? new->variant : NULL,
                 one_base ? only_base : find_group(bases, new->variant), new);
    }
    for (guint i = 0; i < bases->len; i++) {
        const Group *base = &g_array_index(bases, Group, i);
        if (one_base ? news->len == 0 : !find_group(news, base->variant))
            add_pair(pairs, workload->wl, several ? base->variant : NULL, base, NULL);
    }
}

static GPtrArray *list_variants(const Source *source)
{
    GPtrArray *variants = g_ptr_array_new();
    const cJSON *result;
    cJSON_ArrayForEach (result, source->results) {
        if (!g_ptr_array_find_with_equal_func(variants, variant_of(result), g_str_equal, NULL))
            g_ptr_array_add(variants, (void *)variant_of(result));
    }
    g_ptr_array_add(variants, NULL);
    return variants;
}

static bool check_variant(const Source *source, GError **error)
{
    g_autoptr(GPtrArray) variants = list_variants(source);
    if (!source->variant || g_strv_contains((const char **)variants->pdata, source->variant))
        return true;
    g_autofree char *names = g_strjoinv(", ", (char **)variants->pdata);
    return error_set(error, "%s has no variant '%s'; it has: %s", source->path, source->variant,
                     names);
}

/* The base that the launch's suite named, unless that is asked for as the new side; else NULL. */
static const char *named_base(const cJSON *result, const char *new)
{
    const char *named = json_get_text(result, "base");
    return g_strcmp0(named, new) != 0 ? named : NULL;
}

/* For workloads that name none: the base of a suite in the report, a customary one, or the first of
 * `variants`, which are at least two. */
static const char *usual_base(const cJSON *results, const char *const *variants, const char *new)
{
    const cJSON *result;
    cJSON_ArrayForEach (result, results) {
        if (named_base(result, new))
            return named_base(result, new);
    }
    for (const char *const *name = FACTS_CUSTOMARY_BASES; *name; name++) {
        if (g_strv_contains(variants, *name) && g_strcmp0(*name, new) != 0)
            return *name;
    }
    return variants[g_strcmp0(variants[0], new) == 0];
}

/* A workload keeps the first base that it is offered. */
static void offer_base(GHashTable *bases, const cJSON *result, const char *base)
{
    if (base && !g_hash_table_contains(bases, facts_workload(result)))
        g_hash_table_insert(bases, (void *)facts_workload(result), (void *)base);
}

/* The base variant of each workload of one report, by the workload's name. */
static GHashTable *choose_bases(const Source sources[SIDES], GError **error)
{
    const Source *report = &sources[SIDE_BASE];
    g_autoptr(GPtrArray) variants = list_variants(report);
    const char **names = (const char **)variants->pdata, *new = sources[SIDE_NEW].variant;
    if (!names[0] || !names[1]) {
        error_set(error,
                  "%s holds only one variant; give a second report to compare it with, as in "
                  "'simmer compare BASE NEW'",
                  report->path);
        return NULL;
    }
    GHashTable *bases = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *result;
    cJSON_ArrayForEach (result, report->results)
        offer_base(bases, result, report->variant ?: named_base(result, new));
    const char *usual = usual_base(report->results, names, new);
    cJSON_ArrayForEach (result, report->results)
        offer_base(bases, result, usual);
    return bases;
}

GArray *pairs_find(const Source sources[SIDES], GError **error)
{
    if (!check_variant(&sources[SIDE_BASE], error) || !check_variant(&sources[SIDE_NEW], error))
        return NULL;
    bool one_report = sources[SIDE_BASE].results == sources[SIDE_NEW].results;
    g_autoptr(GHashTable) bases = one_report ? choose_bases(sources, error) : NULL;
    if (one_report && !bases)
        return NULL;
    g_autoptr(GPtrArray) workloads = gather_workloads(sources, bases);
    GArray *pairs = g_array_new(false, false, sizeof(Pair));
    g_array_set_clear_func(pairs, clear_pair);
    for (guint i = 0; i < workloads->len; i++)
        pair_workload(pairs, workloads->pdata[i], one_report || sources[SIDE_BASE].variant);
    return pairs;
}

bool pair_is_interleaved(const Pair *pair)
{
    const GPtrArray *base = pair->sides[SIDE_BASE].ok, *new = pair->sides[SIDE_NEW].ok;
    if (base->len != new->len)
        return false;
    for (guint i = 0; i < base->len; i++) {
        const char *run = json_get_text(base->pdata[i], "run");
        if (!run || g_strcmp0(run, json_get_text(new->pdata[i], "run")) != 0)
            return false;
    }
    return true;
}

char *pair_title(const Pair *pair)
{
    return pair->variant ? g_strdup_printf("%s (%s)", pair->wl, pair->variant) : g_strdup(pair->wl);
}
