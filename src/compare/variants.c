#include "compare/variants.h"

#include "store/facts.h"

/* Of one workload or of a whole report, in the order they were stored. */
typedef struct {
    GPtrArray *present;
    GPtrArray *named; /* as their bases, by suites */
} Variants;

const char *variant_of(const cJSON *result)
{
    return facts_variant(result) ?: "native";
}

static Variants *variants_new(void)
{
    return g_memdup2(&(Variants){g_ptr_array_new(), g_ptr_array_new()}, sizeof(Variants));
}

static void variants_free(Variants *variants)
{
    g_ptr_array_unref(variants->present);
    g_ptr_array_unref(variants->named);
    g_free(variants);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variants, variants_free)

static bool holds(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static void add_result(Variants *variants, const cJSON *result)
{
    const char *named = json_get_text(result, "base");
    if (!holds(variants->present, variant_of(result)))
        g_ptr_array_add(variants->present, (void *)variant_of(result));
    if (named && !holds(variants->named, named))
        g_ptr_array_add(variants->named, (void *)named);
}

static Variants *list_variants(const Source *source)
{
    Variants *variants = variants_new();
    const cJSON *result;
    cJSON_ArrayForEach (result, source->results)
        add_result(variants, result);
    return variants;
}

bool variants_check(const Source *source, GError **error)
{
    if (!source->variant)
        return true;
    g_autoptr(Variants) variants = list_variants(source);
    if (holds(variants->present, source->variant))
        return true;
    g_ptr_array_add(variants->present, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)variants->present->pdata);
    return error_set(error, "%s has no variant '%s'; it has: %s", source->path, source->variant,
                     names);
}

/* The first of `wanted` that is `present`, and is not asked for as the `new` side; or NULL. */
static const char *pick(const void *wanted, size_t count, GPtrArray *present, const char *new)
{
    const char *const *names = wanted;
    for (size_t i = 0; i < count; i++)
        if (holds(present, names[i]) && g_strcmp0(names[i], new) != 0)
            return names[i];
    return NULL;
}

static const char *choose_base(const Variants *own, const Variants *all, const char *new)
{
    /* A workload with one variant has no base of its own, and is only listed. */
    GPtrArray *present = own->present->len > 1 ? own->present : all->present;
    return pick(own->named->pdata, own->named->len, all->present, new)
               ?: pick(FACTS_CUSTOMARY_BASES, g_strv_length((char **)FACTS_CUSTOMARY_BASES), present, new)
               ?: pick(present->pdata, present->len, present, new);
}

GHashTable *variants_choose_bases(const Source sources[SIDES], GError **error)
{
    const Source *report = &sources[SIDE_BASE];
    g_autoptr(Variants) all = list_variants(report);
    if (all->present->len < 2) {
        error_set(error,
                  "%s holds only one variant; give a second report to compare it with, as in "
                  "'simmer compare BASE NEW'",
                  report->path);
        return NULL;
    }
    g_autoptr(GHashTable) by_workload =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)variants_free);
    const cJSON *result;
    cJSON_ArrayForEach (result, report->results) {
        Variants *own = g_hash_table_lookup(by_workload, facts_workload(result));
        if (!own)
            g_hash_table_insert(by_workload, (void *)facts_workload(result), own = variants_new());
        add_result(own, result);
    }
    GHashTable *bases = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_workload);
    for (void *name, *own; g_hash_table_iter_next(&each, &name, &own);) {
        const char *base = report->variant ?: choose_base(own, all, sources[SIDE_NEW].variant);
        g_hash_table_insert(bases, name, (void *)base);
    }
    return bases;
}
