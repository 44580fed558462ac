#include "record/symbols/module_files.h"

#include "record/symbols/go_locate.h"

Module *module_new(const char *path, ElfFile *file, DebugPlaces places)
{
    Module *module = g_new(Module, 1);
    *module = (Module){.path = g_strdup(path), .file = file, .debug_file = file, .places = places};
    module->companions = g_ptr_array_new_with_free_func((GDestroyNotify)elf_file_free);
    return module;
}

static void clear_rules(ModuleRules *rules)
{
    g_clear_pointer(&rules->made, g_hash_table_unref);
    frame_table_free(rules->eh_frame);
    frame_table_free(rules->debug_frame);
}

static void clear_names(ModuleNames *names)
{
    g_clear_pointer(&names->text, g_string_chunk_free);
    g_clear_pointer(&names->by_symbol, g_hash_table_unref);
    g_clear_pointer(&names->foldings, g_hash_table_unref);
    g_clear_pointer(&names->expected, g_array_unref);
    symbol_table_free(names->full);
    symbol_table_free(names->exported);
    g_clear_pointer(&names->go_files, g_hash_table_unref);
    known_calls_free(names->known);
    line_tables_free(names->lines);
    inlines_free(names->inlines);
    debug_info_free(names->debug_info);
}

void module_free(Module *module)
{
    clear_rules(&module->rules);
    clear_names(&module->names);
    plt_free(module->plt);
    g_ptr_array_unref(module->companions);
    elf_file_free(module->file);
    g_free(module->trouble.mismatch);
    g_free(module->path);
    g_free(module);
}

bool module_is_intact(const Module *module)
{
    for (size_t i = 0; i < module->companions->len; i++)
        if (!elf_file_is_intact(module->companions->pdata[i]))
            return false;
    return !module->file || elf_file_is_intact(module->file);
}

bool module_address(const Module *module, uint64_t offset, uint64_t *address)
{
    return module->file && module_is_intact(module) &&
           elf_file_address(module->file, offset, address);
}

static const ElfFile *adopt(Module *module, ElfFile *companion)
{
    if (companion)
        g_ptr_array_add(module->companions, companion);
    return companion;
}

static void search(Module *module, const DebugPlaces *places, bool with_shared_part)
{
    if (!elf_file_has_section(module->debug_file, ".debug_info")) {
        g_clear_pointer(&module->trouble.mismatch, g_free);
        ElfFile *found = debug_search(places, module->file, &module->trouble.mismatch);
        if (adopt(module, found))
            module->debug_file = found;
    }
    if (with_shared_part && !module->shared_debug_file)
        module->shared_debug_file = adopt(module, debug_search_shared(places, module->debug_file));
}

void module_search_root(Module *module, const char *root)
{
    search(module, &(DebugPlaces){.root = root}, true);
}

const ElfFile *module_debug_file(Module *module, bool final)
{
    if (module->searched_everywhere || (module->searched_locally && !final))
        return module->debug_file;
    module->searched_locally = true;
    module->searched_everywhere = final;
    DebugPlaces places = module->places;
    if (!final)
        places.servers = NULL;
    search(module, &places, final);
    if (module->debug_file == module->file && !elf_file_has_section(module->file, ".symtab"))
        module->debug_file = adopt(module, debug_search_embedded(module->file)) ?: module->file;
    return module->debug_file;
}

const GoTable *module_go_table(Module *module)
{
    if (!module->tried_go)
        module->is_go = go_table_locate(module->file, &module->go);
    module->tried_go = true;
    return module->is_go ? &module->go : NULL;
}

const Plt *module_plt(Module *module)
{
    if (!module->plt)
        module->plt = plt_new(module->file);
    return module->plt;
}
