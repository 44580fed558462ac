#include "record/symbols/module_inlined.h"

#include "base/each.h"
#include "record/symbols/module_files.h"

enum { MOST_CALLS = 1 + MODULE_MAX_INLINED };

/* NULL if none was announced. A stub is named without debug info, and no unit lists it. */
static GArray *list_expected_addresses(Module *module)
{
    const GArray *offsets = module->names.expected;
    GArray *addresses = offsets ? g_array_new(false, false, sizeof(uint64_t)) : NULL;
    for (guint i = 0; offsets && i < offsets->len; i++) {
        uint64_t address;
        if (module_address(module, g_array_index(offsets, uint64_t, i), &address) &&
            !plt_target(module_plt(module), address, &(PltTarget){0}))
            g_array_append_val(addresses, address);
    }
    return addresses;
}

static Inlines *open_inlines(Module *module)
{
    ModuleNames *names = &module->names;
    const ElfFile *file = module->debug_file;
    if (names->tried_debug_info)
        return names->inlines;
    names->tried_debug_info = true;
    g_autoptr(GArray) addresses = list_expected_addresses(module);
    if (!module->shared_debug_file && elf_file_has_section(file, ".gnu_debugaltlink"))
        module->trouble.lacks_shared_part = true;
    else if ((names->debug_info = debug_info_open(file, module->shared_debug_file, addresses)))
        names->inlines = inlines_new(names->debug_info, names->known);
    else
        module->trouble.has_unreadable_debug_info = true;
    return names->inlines;
}

static LineTables *read_unknown_lines(Module *module)
{
    g_autoptr(GArray) expected = list_expected_addresses(module);
    g_autoptr(GArray) unknown = g_array_new(false, false, sizeof(uint64_t));
    EACH (const uint64_t, address, expected)
        if (!known_calls_have(module->names.known, *address))
            g_array_append_val(unknown, *address);
    return line_tables_read(module->names.debug_info, module->debug_file, unknown);
}

/* Returns how many there are: at least one, unless the debug info cannot be read. */
static size_t read_calls(Module *module, uint64_t address, KnownCall *calls)
{
    Inlines *inlines = open_inlines(module);
    if (!inlines)
        return 0;
    LineTables *tables = module->names.lines = module->names.lines ?: read_unknown_lines(module);
    /* One call more than there is room for, since that gives the last its line. */
    InlinedCall chain[MOST_CALLS + 1];
    size_t count = inlines_at(inlines, address, chain, G_N_ELEMENTS(chain)), kept = 0;
    for (size_t i = 0; i < CLAMP(count, 1, MOST_CALLS); i++) {
        const InlinedCall *next = &chain[i + 1];
        if (i == 0 || chain[i].name)
            calls[kept++] = (KnownCall){
                count ? chain[i].name : NULL,
                i + 1 < count ? (CodeLine){line_tables_file(tables, address, next->call_file),
                                           next->call_line}
                              : line_tables_find(tables, address)};
    }
    if (module->names.expected)
        known_calls_add(module->names.known, address, calls, kept);
    return kept;
}

static char *make_cache_key(const Module *module)
{
    const ElfFile *shared_file = module->shared_debug_file;
    const char *shared = shared_file ? elf_file_identity(shared_file) : "";
    g_autofree char *what = g_strconcat("calls ", shared, NULL);
    g_autofree char *key = elf_file_cache_key(module->debug_file, what, 0);
    return shared ? g_steal_pointer(&key) : NULL;
}

void module_add_inlined(Module *module, uint64_t address, CodeName *name)
{
    ModuleNames *names = &module->names;
    if (!names->sought_debug_info && elf_file_has_section(module->debug_file, ".debug_info")) {
        g_autofree char *key = make_cache_key(module);
        names->known = known_calls_load(key);
    }
    names->sought_debug_info = true;
    if (!names->known)
        return;
    KnownCall calls[MOST_CALLS];
    size_t count = known_calls_find(names->known, address, calls, MOST_CALLS)
                       ?: read_calls(module, address, calls);
    if (count && !name->function)
        name->function = calls[0].name;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            name->inlined[name->inlined_count++] = calls[i].name ?: "";
        name->lines[i] = calls[i].line;
    }
}

void module_keep_names(Module *module)
{
    const ModuleNames *names = &module->names;
    /* A .dwo file may come, go or change, and the key knows nothing of it. */
    if (names->inlines && !debug_info_is_split(names->debug_info) && module_is_intact(module))
        known_calls_store(names->known);
}

const char *module_name_callee(Module *module, uint64_t offset)
{
    uint64_t address;
    Inlines *inlines = module->names.known ? open_inlines(module) : NULL;
    return inlines && module_address(module, offset, &address) ? inlines_callee_at(inlines, address)
                                                               : NULL;
}
