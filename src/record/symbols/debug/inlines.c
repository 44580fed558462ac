#include "record/symbols/debug/inlines.h"

#include "data/profile/id_map.h"
#include "record/symbols/cache/cache.h"
#include "record/symbols/debug/die_name.h"
#include "record/symbols/ranges.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 256 };

/* A unit, a function or an inlined call that an address has fallen in. What it holds is listed only
 * then, and once, even for an interpreter's loop with thousands of inlined calls. */
typedef struct {
    Dwarf_Die die;
    GArray
        *inner; /* of Range, whose value is how far its entry is after `die`; NULL until listed */
    bool is_searched_through;
    InlinedCall call; /* filled in when it is first wanted */
} Scope;

struct Inlines {
    DebugInfo *info;
    DieNames *names;
    GPtrArray *scopes;
    IdMap scope_ids; /* plus one, by the address of the entry */
};

typedef enum {
    FIND_FUNCTIONS,        /* where compilers put nearly all of them: in a unit or a namespace */
    FIND_NESTED_FUNCTIONS, /* also in types and other functions, which is most of the unit */
    FIND_CALLS,
} Quest;

static void scope_free(void *scope)
{
    g_clear_pointer(&((Scope *)scope)->inner, g_array_unref);
    g_free(scope);
}

Inlines *inlines_new(DebugInfo *info, KnownCalls *known)
{
    Inlines *inlines = g_new(Inlines, 1);
    *inlines =
        (Inlines){info, die_names_new(info, known), g_ptr_array_new_with_free_func(scope_free)};
    return inlines;
}

void inlines_free(Inlines *inlines)
{
    if (!inlines)
        return;
    die_names_free(inlines->names);
    g_ptr_array_unref(inlines->scopes);
    id_map_clear(&inlines->scope_ids);
    g_free(inlines);
}

/* That of the entry that starts `distance` bytes after `outer`; or NULL. */
static Scope *find_scope(Inlines *inlines, const Dwarf_Die *outer, uint64_t distance)
{
    uintptr_t address = (uintptr_t)outer->addr + distance;
    uint32_t id = id_map_find(&inlines->scope_ids, address);
    if (id)
        return inlines->scopes->pdata[id - 1];
    Scope scope = {0};
    if (!dwarf_die_addr_die(dwarf_cu_getdwarf(outer->cu), (void *)address, &scope.die))
        return NULL;
    g_ptr_array_add(inlines->scopes, g_memdup2(&scope, sizeof scope));
    *id_map_slot(&inlines->scope_ids, address) = inlines->scopes->len;
    return inlines->scopes->pdata[inlines->scopes->len - 1];
}

static bool may_hold(int tag, Quest quest)
{
    switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        return true;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_subprogram:
        return quest == FIND_NESTED_FUNCTIONS;
    default:
        return false;
    }
}

static void collect(Inlines *inlines, Scope *scope, Dwarf_Die *parent, Quest quest, int depth)
{
    int wanted = quest == FIND_CALLS ? DW_TAG_inlined_subroutine : DW_TAG_subprogram;
    Dwarf_Die die;
    EACH_CHILD (debug_info_skipper(inlines->info), &die, parent) {
        int tag = dwarf_tag(&die);
        if (tag == wanted)
            debug_info_add_ranges(&die, scope->inner, (char *)die.addr - (char *)scope->die.addr);
        if (may_hold(tag, quest) && depth < DEEPEST_NESTING)
            collect(inlines, scope, &die, quest, depth + 1);
    }
}

static void list_inner(Inlines *inlines, Scope *scope, Quest quest)
{
    const char *what = quest == FIND_FUNCTIONS ? "functions" : "nested functions";
    g_autofree char *key =
        quest == FIND_CALLS ? NULL : debug_info_cache_key(inlines->info, &scope->die, what);
    g_clear_pointer(&scope->inner, g_array_unref);
    scope->is_searched_through = quest != FIND_FUNCTIONS;
    if (key && (scope->inner = cache_load_array(key, sizeof(Range))))
        return;
    scope->inner = ranges_new();
    collect(inlines, scope, &scope->die, quest, 0);
    ranges_sort(scope->inner);
    if (key)
        cache_store_array(key, scope->inner);
}

static Scope *find_inner(Inlines *inlines, Scope *scope, Quest quest, uint64_t address)
{
    if (!scope->inner)
        list_inner(inlines, scope, quest);
    if (!scope->is_searched_through && !ranges_find(scope->inner, address))
        list_inner(inlines, scope, FIND_NESTED_FUNCTIONS);
    const Range *range = ranges_find(scope->inner, address);
    return range ? find_scope(inlines, &scope->die, range->value) : NULL;
}

static Scope *find_function(Inlines *inlines, uint64_t address)
{
    Dwarf_Die die;
    Scope *unit =
        debug_info_unit(inlines->info, address, &die) ? find_scope(inlines, &die, 0) : NULL;
    return unit ? find_inner(inlines, unit, FIND_FUNCTIONS, address) : NULL;
}

static uint32_t read_number(Dwarf_Die *die, unsigned name, uint32_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : otherwise;
}

size_t inlines_at(Inlines *inlines, uint64_t address, InlinedCall *calls, size_t room)
{
    size_t count = 0;
    for (Scope *scope = find_function(inlines, address); scope && count < room;
         scope = find_inner(inlines, scope, FIND_CALLS, address)) {
        if (!scope->call.name)
            scope->call = (InlinedCall){die_names_function(inlines->names, &scope->die),
                                        read_number(&scope->die, DW_AT_call_file, UINT32_MAX),
                                        read_number(&scope->die, DW_AT_call_line, 0)};
        calls[count++] = scope->call;
    }
    return count;
}

/* DWARF 5 took call sites over from a GNU extension, and renamed their parts. */
static bool find_callee(Inlines *inlines, Dwarf_Die *scope, uint64_t return_address, int depth,
                        Dwarf_Die *callee)
{
    Dwarf_Die die;
    EACH_CHILD (debug_info_skipper(inlines->info), &die, scope) {
        int tag = dwarf_tag(&die);
        bool is_gnu = tag == DW_TAG_GNU_call_site;
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        if (is_gnu || tag == DW_TAG_call_site) {
            unsigned place = is_gnu ? DW_AT_low_pc : DW_AT_call_return_pc;
            if (dwarf_formaddr(dwarf_attr(&die, place, &attribute), &address) == 0 &&
                address == return_address)
                return debug_info_follow(inlines->info, &die,
                                         is_gnu ? DW_AT_abstract_origin : DW_AT_call_origin,
                                         callee);
        } else if ((tag == DW_TAG_inlined_subroutine || may_hold(tag, FIND_CALLS)) &&
                   depth < DEEPEST_NESTING &&
                   find_callee(inlines, &die, return_address, depth + 1, callee)) {
            return true;
        }
    }
    return false;
}

const char *inlines_callee_at(Inlines *inlines, uint64_t address)
{
    Dwarf_Die callee;
    Scope *function = find_function(inlines, address);
    if (!function || !find_callee(inlines, &function->die, address + 1, 0, &callee))
        return NULL;
    return die_names_function(inlines->names, &callee);
}
