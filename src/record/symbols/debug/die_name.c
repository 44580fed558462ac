#include "record/symbols/debug/die_name.h"

#include "base/demangle.h"
#include "base/search.h"
#include "record/symbols/cache/cache.h"

#include <dwarf.h>

enum { LONGEST_CHAIN = 16, DEEPEST_NESTING = 64 }; /* against loops in corrupt files */
enum { FEWEST_CHILDREN_WORTH_KEEPING = 1000 };

struct DieNames {
    DebugInfo *info;
    KnownCalls *known;
    GHashTable *names;    /* by the address of a symbol, which units share, or of a declaration */
    GHashTable *children; /* an entry's address, to how far after it each child is (of uint32_t) */
    GHashTable *origins;  /* the same names, by the address of a function or of what an inlined call
                             refers to */
    int nesting;
};

DieNames *die_names_new(DebugInfo *info, KnownCalls *known)
{
    DieNames *names = g_new0(DieNames, 1);
    names->info = info;
    names->known = known;
    names->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    names->origins = g_hash_table_new(NULL, NULL);
    return names;
}

void die_names_free(DieNames *names)
{
    g_hash_table_unref(names->names);
    g_hash_table_unref(names->children);
    g_hash_table_unref(names->origins);
    g_free(names);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(debug_info_attribute(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* An entry's attributes, including those that it inherits from its abstract origin and its
 * declaration. */
typedef struct {
    Dwarf_Die declaration;
    const char *name, *symbol;
} Identity;

static Identity identify(DieNames *names, Dwarf_Die *die)
{
    Identity identity = {*die};
    Dwarf_Die *at = &identity.declaration, next;
    for (int step = 0; step < LONGEST_CHAIN; step++, *at = next) {
        identity.name = identity.name ?: text_of(at, DW_AT_name);
        identity.symbol = identity.symbol ?: text_of(at, DW_AT_linkage_name);
        identity.symbol = identity.symbol ?: text_of(at, DW_AT_MIPS_linkage_name);
        if (!debug_info_follow(names->info, at, DW_AT_abstract_origin, &next) &&
            !debug_info_follow(names->info, at, DW_AT_specification, &next) &&
            !debug_info_follow(names->info, at, DW_AT_signature, &next))
            break;
    }
    return identity;
}

static const GArray *list_children(DieNames *names, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;
    bool may_be_many =
        dwarf_tag(parent) == DW_TAG_compile_unit || dwarf_tag(parent) == DW_TAG_namespace;
    g_autofree char *key =
        may_be_many ? debug_info_cache_key(names->info, parent, "children") : NULL;
    if (!key || !(children = cache_load_array(key, sizeof(uint32_t)))) {
        children = g_array_new(false, false, sizeof(uint32_t));
        Dwarf_Die child;
        EACH_CHILD (debug_info_skipper(names->info), &child, parent)
            g_array_append_val(children, (uint32_t){(char *)child.addr - (char *)parent->addr});
        if (key && children->len >= FEWEST_CHILDREN_WORTH_KEEPING)
            cache_store_array(key, children);
    }
    g_hash_table_insert(names->children, parent->addr, children);
    return children;
}

/* The child of `parent` that is `die` or holds it. DWARF has no links upward. */
static bool child_toward(DieNames *names, Dwarf_Die *parent, const Dwarf_Die *die, Dwarf_Die *child)
{
    const GArray *children = list_children(names, parent);
    const uint32_t *distances = (const uint32_t *)children->data;
    ptrdiff_t wanted = (char *)die->addr - (char *)parent->addr;
    size_t before = COUNT_LEADING(i, children->len, distances[i] <= wanted);
    return before > 0 && dwarf_die_addr_die(dwarf_cu_getdwarf(parent->cu),
                                            (char *)parent->addr + distances[before - 1], child);
}

static void append_type(DieNames *names, Dwarf_Die *type, GString *prefix)
{
    const char *name = identify(names, type).name;
    if (name && name[0] != '<')
        g_string_append_printf(prefix, "%s::", name);
    else
        g_string_append(prefix, "{unnamed type}::");
}

static void append_scope(DieNames *names, Dwarf_Die *scope, GString *prefix)
{
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        g_string_append_printf(prefix,
                               "%s::", text_of(scope, DW_AT_name) ?: "(anonymous namespace)");
        break;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        append_type(names, scope, prefix);
        break;
    case DW_TAG_subprogram:
        g_string_printf(prefix, "%s::", die_names_function(names, scope) ?: "");
        break;
    default:
        break;
    }
}

/* A lambda's type has no name and, in DWARF, no number. Where it was written tells it apart. */
static void mark_lambda(Dwarf_Die *type, Dwarf_Die *call_operator, GString *prefix)
{
    if (!g_str_has_suffix(prefix->str, "{unnamed type}::"))
        return;
    Dwarf_Die *placed = dwarf_hasattr(type, DW_AT_decl_line) ? type : call_operator;
    g_string_truncate(prefix, prefix->len - strlen("{unnamed type}::"));
    g_string_append_printf(prefix,
                           "{lambda at %u:%u}::", (unsigned)number_of(placed, DW_AT_decl_line),
                           (unsigned)number_of(placed, DW_AT_decl_column));
}

static bool has_scopes(Dwarf_Die *unit)
{
    Dwarf_Word language = number_of(unit, DW_AT_language);
    return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
           language != DW_LANG_C11;
}

/* gcc gives no symbol to a function that is local to its file, such as a lambda. */
static char *qualify(DieNames *names, Identity *identity)
{
    GString *text = g_string_new(NULL);
    Dwarf_Die scope, child, *declaration = &identity->declaration;
    if (dwarf_diecu(declaration, &scope, NULL, NULL) && has_scopes(&scope)) {
        for (int depth = 0; depth < DEEPEST_NESTING; depth++, scope = child) {
            if (!child_toward(names, &scope, declaration, &child) ||
                child.addr == declaration->addr)
                break;
            append_scope(names, &child, text);
        }
        if (g_str_has_prefix(identity->name, "operator()"))
            mark_lambda(&scope, declaration, text);
    }
    return g_string_free(g_string_append(text, identity->name), FALSE);
}

static const char *name_by_symbol(DieNames *names, const char *symbol)
{
    char *name = NULL;
    if (symbol && !g_hash_table_lookup_extended(names->names, symbol, NULL, (void **)&name))
        g_hash_table_insert(names->names, (void *)symbol, name = demangle(symbol));
    return name;
}

static const char *name_by_scopes(DieNames *names, Identity *identity)
{
    char *name = g_hash_table_lookup(names->names, identity->declaration.addr);
    if (name || !identity->name || names->nesting == LONGEST_CHAIN)
        return name;
    names->nesting++;
    name = qualify(names, identity);
    names->nesting--;
    g_hash_table_insert(names->names, identity->declaration.addr, name);
    return name;
}

static const char *name_afresh(DieNames *names, Dwarf_Die *function)
{
    Identity identity = identify(names, function);
    /* A C function's symbol, such as __GI_raise, is only an alias, and does not demangle. */
    return name_by_symbol(names, identity.symbol) ?: name_by_scopes(names, &identity);
}

const char *die_names_function(DieNames *names, Dwarf_Die *function)
{
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    if (dwarf_tag(function) != DW_TAG_inlined_subroutine ||
        !dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &reference), &origin))
        origin = *function;
    const char *name = g_hash_table_lookup(names->origins, origin.addr);
    if (name)
        return name;
    uint64_t place = KNOWN_ENTRIES + dwarf_dieoffset(&origin);
    bool is_own = debug_info_holds(names->info, &origin);
    KnownCall call = {0};
    if (!is_own || !known_calls_find(names->known, place, &call, 1)) {
        call.name = name_afresh(names, function);
        if (is_own && names->nesting == 0)
            known_calls_add(names->known, place, &call, 1);
    }
    g_hash_table_insert(names->origins, origin.addr, (void *)call.name);
    return call.name;
}
