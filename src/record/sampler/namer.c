#include "record/sampler/namer.h"

#include "record/sampler/locations.h"
#include "record/symbols/module_inlined.h"
#include "record/symbols/module_rules.h"

#include <math.h>
#include <string.h>

/* The name that a node of the stack tree was last given. A JIT may put other code at the same
 * address later, so the name is valid only up to some time. */
typedef struct {
    uint32_t stack;    /* 0: not named yet */
    float valid_until; /* seconds since the launch, rounded down */
} Named;

struct Namer {
    const Recorder *recorder;
    StackTable *table;
    bool fully;
    KernelSymbols *kernel;
    GArray *site_names; /* of SiteName, by site */
    Locations locations;
    GHashTable *callees; /* by site, what module_name_callee() gave */
    GArray *named;       /* of Named, by node */
    GArray *truncated;   /* of bool, by the table's stack */
    GArray *path;        /* of uint32_t: the nodes that are waiting for their parents' names */
};

Namer *namer_new(const Recorder *recorder, StackTable *table, bool fully)
{
    Namer *namer = g_new(Namer, 1);
    *namer = (Namer){.recorder = recorder,
                     .table = table,
                     .fully = fully,
                     .kernel = kernel_symbols_new(),
                     .site_names = site_names_new(),
                     .locations = locations_make(table),
                     .callees = g_hash_table_new(NULL, NULL),
                     .named = g_array_new(false, true, sizeof(Named)),
                     .truncated = g_array_new(false, true, sizeof(bool)),
                     .path = g_array_new(false, false, sizeof(uint32_t))};
    g_array_set_size(namer->truncated, 1);
    return namer;
}

void namer_free(Namer *namer)
{
    g_array_unref(namer->path);
    g_array_unref(namer->truncated);
    g_array_unref(namer->named);
    g_hash_table_unref(namer->callees);
    locations_clear(&namer->locations);
    g_array_unref(namer->site_names);
    kernel_symbols_free(namer->kernel);
    g_free(namer);
}

bool namer_is_truncated(const Namer *namer, uint32_t stack)
{
    return g_array_index(namer->truncated, bool, stack);
}

static uint32_t add_stack(Namer *namer, LocationStack stack)
{
    bool truncated =
        namer_is_truncated(namer, stack.parent) ||
        frame_is_marker(stack_table_function(namer->table, stack.location), MARKER_TRUNCATED);
    g_array_append_val(namer->truncated, truncated);
    g_array_append_val(namer->table->stacks, stack);
    return namer->table->stacks->len - 1;
}

static FrameKind innermost_kind(const Namer *namer, uint32_t stack)
{
    return stack_table_function(namer->table, stack_table_stack(namer->table, stack)->location)
        ->kind;
}

/* Where a file is mapped, its own symbols come before a runtime's names. */
static ProfileFrame name_generated(const Namer *namer, const Site *site, double t,
                                   float *valid_until)
{
    uint64_t origin_ns = namer->recorder->origin_ns;
    JitName name = jit_process_name(site->jit, site->address, origin_ns + llround(t * 1e9));
    double until = ((double)name.valid_until_ns - (double)origin_ns) / 1e9;
    *valid_until = fminf(*valid_until, nextafterf((float)until, -INFINITY));
    if (site->module) {
        CodeName in_file;
        module_name_function(site->module, site->offset, &in_file);
        if (!name.name || !in_file.unnamed)
            return (ProfileFrame){in_file.function, FRAME_NATIVE, in_file.unnamed};
    }
    return (ProfileFrame){name.name ?: jit_process_stand_in(site->jit), FRAME_JIT, !name.name,
                          name.tier};
}

/* Whether this is a function that a thread's entry calls, and that calls the program's own code. A
 * chain of frame pointers ends there, since C libraries are often built without them. */
static bool starts_thread(const Site *site, const SiteName *name)
{
    static const char *const STARTERS[] = {"__libc_start_call_main", "__libc_start_main",
                                           "start_thread", "libc_start_main_stage2", NULL};
    if (!name->unnamed)
        return g_strv_contains(STARTERS, name->function);
    if (!g_str_has_prefix(name->function, "libc.so") &&
        !g_str_has_prefix(name->function, "libc-2") &&
        !g_str_has_prefix(name->function, "libpthread"))
        return false;
    size_t size = 0;
    uint64_t next = site->offset + 1, end = module_function_end(site->module, site->offset);
    const uint8_t *code = module_code(site->module, next, &size);
    return code && end > next &&
           unwind_code_ends_thread(unwind_native_arch(), code, MIN(size, end - next));
}

/* In these kernel functions a task loses its memory, so a sample there has no user stack. */
static bool ends_program(const SiteName *name)
{
    return strcmp(name->function, "load_elf_binary") == 0 || strcmp(name->function, "do_exit") == 0;
}

/* The same stack with only its thread and its kernel frames. */
static uint32_t drop_user_frames(Namer *namer, uint32_t stack)
{
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(uint32_t));
    for (; stack != 0; stack = stack_table_stack(namer->table, stack)->parent) {
        FrameKind kind = innermost_kind(namer, stack);
        if (kind == FRAME_KERNEL || kind == FRAME_THREAD)
            g_array_append_val(kept, stack_table_stack(namer->table, stack)->location);
    }
    for (guint i = kept->len; i-- > 0;)
        stack = add_stack(namer, (LocationStack){stack, g_array_index(kept, uint32_t, i)});
    return stack;
}

/* A stack walk may seem to have ended early, though the names of its frames show that it is
 * whole. */
static uint32_t find_true_parent(Namer *namer, uint32_t parent, const Site *site,
                                 const SiteName *name)
{
    if (!namer_is_truncated(namer, parent))
        return parent;
    if (site->kind == SITE_KERNEL)
        return ends_program(name) ? drop_user_frames(namer, parent) : parent;
    bool outermost = innermost_kind(namer, parent) == FRAME_MARKER;
    return outermost && starts_thread(site, name) ? stack_table_stack(namer->table, parent)->parent
                                                  : parent;
}

/* A linker may fold identical functions into one. Returns which of them the site `caller` called,
 * or NULL. A caller that was itself folded is no evidence, because its debug info may describe
 * another function. */
static const char *choose_folded(Namer *namer, uint32_t caller, const char *const *folded)
{
    const Site *site = sites_get(&namer->recorder->code.sites, caller);
    if (!namer->fully || site->kind != SITE_FILE ||
        g_array_index(namer->site_names, SiteName, caller).folded)
        return NULL;
    void *key = GUINT_TO_POINTER(caller), *callee;
    if (!g_hash_table_lookup_extended(namer->callees, key, NULL, &callee)) {
        callee = (void *)module_name_callee(site->module, site->offset);
        g_hash_table_insert(namer->callees, key, callee);
    }
    return callee && g_strv_contains(folded, callee) ? callee : NULL;
}

/* Names a node at time `t`. `parent` is the result for its caller, which this may correct. */
static uint32_t locate_node(Namer *namer, Named *parent, const StackNode *node, double t)
{
    const Site *site = sites_get(&namer->recorder->code.sites, node->site);
    const SiteName *name = &g_array_index(namer->site_names, SiteName, node->site);
    switch (site->kind) {
    case SITE_FILE:
    case SITE_KERNEL:
        break;
    case SITE_GENERATED:
        return locations_intern_as(&namer->locations, site,
                                   name_generated(namer, site, t, &parent->valid_until));
    case SITE_THREAD:
        return locations_intern_as(&namer->locations, site,
                                   (ProfileFrame){site->name, FRAME_THREAD});
    case SITE_MARKER:
        return locations_intern_as(&namer->locations, site,
                                   (ProfileFrame){site->name, FRAME_MARKER});
    case SITE_INTERPRETED:
        return locations_intern_as(&namer->locations, site, site->frame->frame);
    case SITE_UNKNOWN:
        return locations_intern_as(&namer->locations, site,
                                   (ProfileFrame){"[unknown]", FRAME_NATIVE, .unnamed = true});
    }
    parent->stack = find_true_parent(namer, parent->stack, site, name);
    uint32_t caller = stack_tree_node(&namer->recorder->stacks, node->parent)->site;
    const char *called = name->folded ? choose_folded(namer, caller, name->folded) : NULL;
    return called
               ? locations_intern_as(&namer->locations, site, (ProfileFrame){called, FRAME_NATIVE})
               : locations_intern(&namer->locations, site, name);
}

/* Naming a node again usually gives the same names, and it then keeps its `former` stack. */
static Named name_below(Namer *namer, Named parent, const StackNode *node, double t,
                        uint32_t former)
{
    uint32_t location = locate_node(namer, &parent, node, t);
    const LocationStack *old = stack_table_stack(namer->table, former);
    if (former == 0 || old->parent != parent.stack || old->location != location)
        former = add_stack(namer, (LocationStack){parent.stack, location});
    return (Named){former, parent.valid_until};
}

static uint32_t name_node(Namer *namer, uint32_t node, double t)
{
    const StackTree *tree = &namer->recorder->stacks;
    Named *named = (Named *)namer->named->data;
    g_array_set_size(namer->path, 0);
    for (; node != 0 && (named[node].stack == 0 || t > named[node].valid_until);
         node = stack_tree_node(tree, node)->parent)
        g_array_append_val(namer->path, node);
    Named outer = node != 0 ? named[node] : (Named){0, INFINITY};
    for (guint i = namer->path->len; i-- > 0;) {
        node = g_array_index(namer->path, uint32_t, i);
        outer = named[node] =
            name_below(namer, outer, stack_tree_node(tree, node), t, named[node].stack);
    }
    return outer.stack;
}

void namer_name(Namer *namer, ProfileSample *samples, size_t count)
{
    const Sites *sites = &namer->recorder->code.sites;
    if (namer->fully)
        site_names_add_fully(namer->site_names, sites, namer->kernel);
    else
        site_names_add_quickly(namer->site_names, sites);
    g_array_set_size(namer->named, namer->recorder->stacks.nodes->len);
    for (size_t i = 0; i < count; i++)
        samples[i].stack = name_node(namer, samples[i].stack, samples[i].t);
}
