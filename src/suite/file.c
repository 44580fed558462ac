#include "suite/file.h"

#include "suite/layer.h"

#include <math.h>
#include <string.h>

enum { MOST_VARIANTS = 100, MOST_ROLES = 100, MOST_ENTRIES = 50000, ROUNDS_WITH_VARIANTS = 3 };

static const char *const FILE_KEYS[] = {"workloads",  "variants",    "rounds",     "base", "schema",
                                        "quiet-wait", "quiet-cores", "quiet-span", NULL};
static const char *const WORKLOAD_KEYS[] = {"roles", "variants", "rounds", NULL};
static const char *const ROLE_KEYS[] = {"name", NULL};
static const char *const NO_KEYS[] = {NULL};

typedef struct {
    Suite *suite;
    const char *origin;
    const LaunchOptions *overrides;
    cJSON *shared;   /* the layer of the file's own keys */
    cJSON *variants; /* name → layer */
    unsigned rounds;
    GHashTable *wls; /* that are taken */
    size_t role_count;
} Reader;

/* The layers of one workload. */
typedef struct {
    cJSON *own, *roles, *variants; /* the last two are name → layer */
    char *place;
    unsigned number, rounds;
} Workload;

static void clear_workload(Workload *workload)
{
    cJSON_Delete(workload->own);
    cJSON_Delete(workload->roles);
    cJSON_Delete(workload->variants);
    g_free(workload->place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workload, clear_workload)

static bool fail_at(const char *place, GError **error)
{
    g_prefix_error(error, "%s: ", place);
    return false;
}

/* Takes a key out of a layer, so that it is not handed on to each launch. */
static cJSON *take(cJSON *layer, const char *key)
{
    return cJSON_DetachItemFromObjectCaseSensitive(layer, key);
}

static bool read_rounds(const cJSON *layer, unsigned *rounds, GError **error)
{
    double number = json_get_number(layer, "rounds");
    if (!json_get(layer, "rounds"))
        return true;
    if (!(number >= 1 && number <= SUITE_MOST_ROUNDS && number == trunc(number)))
        return error_set(error, "'rounds': expected a whole number from 1 to %d, without quotes",
                         SUITE_MOST_ROUNDS);
    *rounds = (unsigned)number;
    return true;
}

static bool read_amount(const cJSON *layer, const char *key, double *amount, GError **error)
{
    *amount = json_get_number(layer, key);
    return !json_get(layer, key) || (*amount >= 0 && isfinite(*amount)) ||
           error_set(error, "'%s': expected a number, 0 or more", key);
}

/* A layer that is not a workload's own. */
static cJSON *read_unlabelled(const cJSON *object, const char *const *own, GError **error)
{
    g_autoptr(cJSON) layer = layer_read(object, own, error);
    if (json_get(layer, "label")) {
        error_set(error, "'label' names a workload, so only a workload can have it");
        return NULL;
    }
    return g_steal_pointer(&layer);
}

/* With `known`, these adjust the file's variants for one workload, and null leaves one out. */
static bool read_variants(cJSON *layers, const cJSON *object, const cJSON *known, GError **error)
{
    if (object && (!cJSON_IsObject(object) || cJSON_GetArraySize(object) > MOST_VARIANTS))
        return error_set(error, "'variants': expected an object with a key for each, %d at most",
                         MOST_VARIANTS);
    const cJSON *variant;
    cJSON_ArrayForEach (variant, object) {
        const char *name = variant->string;
        if (!*name || json_get(layers, name))
            return error_set(error, "'variants': the name '%s' is empty or given twice", name);
        if (known && !json_get(known, name))
            return error_set(error, "'variants': the file has no variant '%s'", name);
        cJSON *layer = known && cJSON_IsNull(variant) ? cJSON_CreateNull()
                                                      : read_unlabelled(variant, NO_KEYS, error);
        if (!layer) {
            g_prefix_error(error, "variants.%s: ", name);
            return false;
        }
        json_set(layers, name, layer);
    }
    return true;
}

static bool read_role(cJSON *layers, const cJSON *role, GError **error)
{
    g_autoptr(cJSON) layer = read_unlabelled(role, ROLE_KEYS, error);
    const char *name = json_get_text(role, "name");
    if (!layer)
        return false;
    if (!name || !*name)
        return error_set(error, "'name': each role needs one, as a text");
    if (json_get(layers, name))
        return error_set(error, "'name': two roles are called '%s'", name);
    json_set(layers, name, g_steal_pointer(&layer));
    return true;
}

static bool read_roles(Workload *workload, const cJSON *list, GError **error)
{
    if (!list)
        return true;
    if (!cJSON_IsArray(list) || !list->child || cJSON_GetArraySize(list) > MOST_ROLES)
        return error_set(error, "'roles': expected a list of 1 to %d roles", MOST_ROLES);
    if (json_get(workload->own, "command") || json_get(workload->own, "wl"))
        return error_set(error, "give only one of 'command', 'wl' and 'roles'");
    if (!json_get_text(workload->own, "label"))
        return error_set(error, "'label': a scenario needs one");
    int index = 0;
    for (const cJSON *role = list->child; role; role = role->next, index++) {
        if (!read_role(workload->roles, role, error)) {
            g_prefix_error(error, "roles[%d]: ", index);
            return false;
        }
    }
    return true;
}

static cJSON *merge_layers(const Reader *reader, const Workload *workload, const cJSON *role,
                           const cJSON *variant)
{
    const cJSON *layers[] = {reader->shared, workload->own, role, variant,
                             variant ? json_get(workload->variants, variant->string) : NULL};
    cJSON *merged = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
        layer_merge(merged, layers[i]);
    return merged;
}

static HomeRule choose_home(const cJSON *merged, const LaunchOptions *options)
{
    if (json_get(merged, "keep-home"))
        return json_get_bool(merged, "keep-home") ? HOME_KEPT : HOME_FRESH;
    if (!options->wl || (options->host && !options->home))
        return HOME_UNTOUCHED;
    return g_strcmp0(options->kind, "jit") == 0 ? HOME_KEPT : HOME_FRESH;
}

static bool add_role(Reader *reader, SuiteEntry *entry, const Workload *workload, const cJSON *role,
                     const cJSON *variant, GError **error)
{
    if (++reader->role_count > MOST_ENTRIES)
        return error_set(error, "a round may have at most %d launches; split the file",
                         MOST_ENTRIES);
    g_autoptr(cJSON) merged = merge_layers(reader, workload, role, variant);
    LaunchOptions *options = suite_add_role(entry, role ? role->string : NULL);
    layer_apply(merged, options);
    suite_apply_options(options, reader->overrides);
    if (!options->command && !options->wl && isnan(options->pid))
        return error_set(error, "nothing to launch: give 'command'%s",
                         role ? "" : ", 'wl' or 'roles'");
    entry->home = choose_home(merged, options);
    if (role && json_get(merged, "keep-home"))
        return error_set(error, "'keep-home' does not apply to a scenario");
    if (entry->home != HOME_UNTOUCHED && options->host && !options->home)
        return error_set(error, "'keep-home' on another host needs 'home', a folder there");
    return launch_options_check(options, error);
}

static bool add_roles(Reader *reader, SuiteEntry *entry, const Workload *workload,
                      const cJSON *variant, GError **error)
{
    if (!workload->roles->child)
        return add_role(reader, entry, workload, NULL, variant, error);
    const cJSON *role;
    cJSON_ArrayForEach (role, workload->roles) {
        if (!add_role(reader, entry, workload, role, variant, error)) {
            g_prefix_error(error, "role %s: ", role->string);
            return false;
        }
    }
    return true;
}

static bool add_entry(Reader *reader, const Workload *workload, const char *wl,
                      const cJSON *variant, GError **error)
{
    SuiteEntry *entry = suite_add_entry(reader->suite, workload->number, wl);
    if (!json_get(workload->own, "label"))
        g_strdelimit(entry->label, ":", '-');
    entry->variant = variant ? g_strdup(variant->string) : NULL;
    entry->place = g_strconcat(reader->origin, ": ", workload->place, variant ? ", variant " : NULL,
                               entry->variant, NULL);
    entry->rounds = workload->rounds;
    if (add_roles(reader, entry, workload, variant, error))
        return true;
    if (variant)
        g_prefix_error(error, "variant %s: ", variant->string);
    return false;
}

/* As `simmer run` would name it. */
static char *name_workload(const Reader *reader, const Workload *workload)
{
    g_autoptr(cJSON) merged = merge_layers(reader, workload, NULL, NULL);
    g_autoptr(LaunchOptions) options = launch_options_new();
    layer_apply(merged, options);
    if (options->label || options->wl)
        return g_strdup(options->label ?: options->wl);
    return options->command ? g_path_get_basename(options->command[0]) : NULL;
}

static bool read_workload(Reader *reader, Workload *workload, const cJSON *object, GError **error)
{
    workload->own = layer_read(object, WORKLOAD_KEYS, error);
    g_autoptr(cJSON) roles = take(workload->own, "roles");
    g_autoptr(cJSON) variants = take(workload->own, "variants");
    if (!workload->own || !read_rounds(workload->own, &workload->rounds, error) ||
        !read_roles(workload, roles, error) ||
        !read_variants(workload->variants, variants, reader->variants, error))
        return false;
    char *wl = name_workload(reader, workload);
    if (!wl)
        return error_set(error, "nothing names it: give 'command', 'wl' or 'label'");
    if (!g_hash_table_add(reader->wls, wl))
        return error_set(error, "another workload is called '%s'; give each its own 'label'", wl);
    if (!reader->variants->child)
        return add_entry(reader, workload, wl, NULL, error);
    const cJSON *variant;
    cJSON_ArrayForEach (variant, reader->variants) {
        if (!cJSON_IsNull(json_get(workload->variants, variant->string)) &&
            !add_entry(reader, workload, wl, variant, error))
            return false;
    }
    return true;
}

static bool read_workloads(Reader *reader, const cJSON *list, GError **error)
{
    if (!cJSON_IsArray(list) || !list->child)
        return error_set(error, "'workloads': expected a list of one or more, in [ and ]");
    unsigned number = 0;
    for (const cJSON *object = list->child; object; object = object->next, number++) {
        const char *name = json_get_text(object, "label") ?: json_get_text(object, "wl");
        g_auto(Workload) workload = {
            .roles = cJSON_CreateObject(),
            .variants = cJSON_CreateObject(),
            .place = g_strdup_printf(name ? "workloads[%u] (%s)" : "workloads[%u]", number, name),
            .number = number,
            .rounds = reader->rounds,
        };
        if (!read_workload(reader, &workload, object, error))
            return fail_at(workload.place, error);
    }
    return reader->suite->entries->len > 0 ||
           error_set(error, "every variant of every workload is left out");
}

static bool read_base(Reader *reader, GError **error)
{
    const cJSON *first = reader->variants->child;
    const char *base = json_get_text(reader->shared, "base");
    if (json_get(reader->shared, "base") && !(base && json_get(reader->variants, base)))
        return error_set(error, "'base': expected the name of one of the 'variants'");
    if (!base && json_get(reader->variants, "base"))
        base = "base";
    reader->suite->base = g_strdup(base ?: first ? first->string : NULL);
    return true;
}

static bool read_file(Reader *reader, GError **error)
{
    cJSON *shared = reader->shared;
    QuietRule *quiet = &reader->suite->quiet;
    if (json_get(shared, "schema") && json_get_number(shared, "schema") != 1)
        return error_set(error, "'schema': this simmer reads schema 1 only");
    g_autoptr(cJSON) variants = take(shared, "variants");
    g_autoptr(cJSON) workloads = take(shared, "workloads");
    if (!read_variants(reader->variants, variants, NULL, error))
        return false;
    reader->rounds = reader->variants->child ? ROUNDS_WITH_VARIANTS : 1;
    return read_rounds(shared, &reader->rounds, error) && read_base(reader, error) &&
           read_amount(shared, "quiet-wait", &quiet->wait_s, error) &&
           read_amount(shared, "quiet-cores", &quiet->cores, error) &&
           read_amount(shared, "quiet-span", &quiet->span_s, error) &&
           read_workloads(reader, workloads, error);
}

Suite *suite_parse(const char *text, size_t length, const char *origin,
                   const LaunchOptions *overrides, GError **error)
{
    g_autoptr(cJSON) document = json_parse(text, length, origin, error);
    if (!document)
        return NULL;
    g_autoptr(Suite) suite = suite_new();
    g_autoptr(cJSON) shared = read_unlabelled(document, FILE_KEYS, error);
    g_autoptr(cJSON) variants = cJSON_CreateObject();
    g_autoptr(GHashTable) wls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {suite, origin, overrides, shared, variants, .wls = wls};
    if (shared && read_file(&reader, error))
        return g_steal_pointer(&suite);
    /* The fault is the file's, though it was found by the rules of the command line. */
    if (error)
        (*error)->code = SIMMER_ERROR_FAILED;
    fail_at(origin, error);
    return NULL;
}
