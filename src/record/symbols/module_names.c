#include "record/symbols/module_names.h"

#include "base/demangle.h"
#include "record/symbols/module_files.h"
#include "record/symbols/module_inlined.h"
#include "record/symbols/module_rules.h"

#include <inttypes.h>

static void prepare(Module *module)
{
    if (module->names.text)
        return;
    module->names.text = g_string_chunk_new(4096);
    module->names.by_symbol = g_hash_table_new(NULL, NULL);
    module->names.foldings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->names.go_files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->trouble.was_asked = true;
}

/* A copy that does not depend on the file. Frees `text`. */
static const char *keep(Module *module, char *text)
{
    const char *kept = g_string_chunk_insert_const(module->names.text, text);
    g_free(text);
    return kept;
}

static const char *name_of_symbol(Module *module, const char *symbol)
{
    const char *name = g_hash_table_lookup(module->names.by_symbol, symbol);
    if (!name) {
        name = keep(module, symbol_function_name(symbol));
        g_hash_table_insert(module->names.by_symbol, (void *)symbol, (void *)name);
    }
    return name;
}

static void name_by_symbol(Module *module, const Symbol *symbol, CodeName *name)
{
    ModuleNames *names = &module->names;
    Folding *folding;
    if (!g_hash_table_lookup_extended(names->foldings, symbol->name, NULL, (void **)&folding)) {
        folding = folding_find(symbol, names->text);
        g_hash_table_insert(names->foldings, (void *)symbol->name, folding);
    }
    name->function = folding ? folding->label : name_of_symbol(module, symbol->name);
    name->folded = folding ? folding->functions : NULL;
}

static bool find_symbol(Module *module, uint64_t address, Symbol *symbol)
{
    ModuleNames *names = &module->names;
    const ElfFile *source = module_debug_file(module, false);
    if (names->source != source) {
        symbol_table_free(names->full);
        names->full = symbol_table_full(source) ?: symbol_table_full(module->file);
        names->source = source;
    }
    bool found = symbol_table_find(names->full, address, symbol);
    if (found && symbol->size)
        return true;

    if (!names->exported)
        names->exported = symbol_table_exported(module->file);
    Symbol exported;
    bool is_exported = symbol_table_find(names->exported, address, &exported);
    if (is_exported && (exported.size || !found))
        *symbol = exported;
    if (!found && !is_exported)
        return false;
    if (symbol->size)
        return true;
    /* A label counts within its own function, or if no hidden function can lie between. */
    Fde fde;
    return module_frame_entry(module, address, &fde) ? fde.start <= symbol->start : found;
}

static const char *name_of_stub(Module *module, const PltTarget *target)
{
    Symbol resolver = {target->symbol};
    if (target->resolver)
        find_symbol(module, target->resolver, &resolver);
    if (!resolver.name || !resolver.name[0])
        return "[plt]";
    return keep(module, g_strconcat(name_of_symbol(module, resolver.name), "@plt", NULL));
}

static void name_by_place(Module *module, const uint64_t *address, CodeName *name)
{
    /* The vDSO's inner functions have no symbols anywhere, so there is no better name to seek. */
    name->unnamed = strcmp(module->path, VDSO_NAME) != 0;
    g_autofree char *file_name = g_path_get_basename(module->path);
    Fde fde;
    if (!name->unnamed)
        name->function = VDSO_NAME;
    else if (address && module_frame_entry(module, *address, &fde))
        name->function = keep(module, g_strdup_printf("%s+0x%" PRIx64, file_name, fde.start));
    else
        name->function = keep(module, g_strdup_printf("[%s]", file_name));
}

static CodeLine find_go_line(Module *module, const GoFrame *frame)
{
    SourceFile *file = g_hash_table_lookup(module->names.go_files, frame->file);
    if (!file && frame->file) {
        file = source_file_new(NULL, NULL, frame->file, (Bytes){0});
        g_hash_table_insert(module->names.go_files, (void *)frame->file, file);
    }
    return (CodeLine){file, frame->line};
}

static void add_go_inlined(Module *module, const GoFunction *function, uint64_t address,
                           CodeName *name)
{
    GoFrame frames[1 + MODULE_MAX_INLINED];
    size_t count = go_table_frames(&module->go, function, address, frames, G_N_ELEMENTS(frames));
    name->lines[0] = find_go_line(module, &frames[--count]);
    while (count-- > 0) {
        name->inlined[name->inlined_count++] =
            g_string_chunk_insert_const(module->names.text, frames[count].name);
        name->lines[name->inlined_count] = find_go_line(module, &frames[count]);
    }
}

static void name_address(Module *module, uint64_t address, bool with_inlined, CodeName *name)
{
    const GoTable *go = module_go_table(module);
    GoFunction function;
    if (go && go_table_function(go, address, &function)) {
        name->function = g_string_chunk_insert_const(module->names.text, function.name);
        if (with_inlined)
            add_go_inlined(module, &function, address, name);
        return;
    }
    module_debug_file(module, with_inlined);
    PltTarget target;
    if (plt_target(module_plt(module), address, &target)) {
        name->function = name_of_stub(module, &target);
        return;
    }
    Symbol symbol;
    if (find_symbol(module, address, &symbol))
        name_by_symbol(module, &symbol, name);
    /* Debug info describes just one of the functions that were folded, perhaps one that never ran.
     */
    if (with_inlined && !name->folded)
        module_add_inlined(module, address, name);
}

static void name_offset(Module *module, uint64_t offset, bool with_inlined, CodeName *name)
{
    prepare(module);
    name->function = NULL;
    name->unnamed = false;
    name->folded = NULL;
    name->inlined_count = 0;
    name->lines[0] = (CodeLine){0};
    uint64_t address;
    bool in_file = module_address(module, offset, &address);
    if (in_file)
        name_address(module, address, with_inlined, name);
    if (!name->function)
        name_by_place(module, in_file ? &address : NULL, name);
}

void module_name_function(Module *module, uint64_t offset, CodeName *name)
{
    name_offset(module, offset, false, name);
}

void module_expect(Module *module, uint64_t offset)
{
    if (!module->names.expected)
        module->names.expected = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_val(module->names.expected, offset);
}

void module_name_inlined(Module *module, uint64_t offset, CodeName *name)
{
    name_offset(module, offset, true, name);
}
