#include "compare/pairs.h"

#include "compare/variants.h"
#include "store/facts.h"

#include <string.h>

/* The groups of one workload. */
typedef struct {
    const char *wl;
    GArray *groups[SIDES]; /* of Group, one for each variant */
} Workload;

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

GArray *pairs_find(const Source sources[SIDES], GError **error)
{
    if (!variants_check(&sources[SIDE_BASE], error) || !variants_check(&sources[SIDE_NEW], error))
        return NULL;
    bool one_report = sources[SIDE_BASE].results == sources[SIDE_NEW].results;
    g_autoptr(GHashTable) bases = one_report ? variants_choose_bases(sources, error) : NULL;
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
