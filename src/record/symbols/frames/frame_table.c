#include "record/symbols/frames/frame_table.h"

#include "flame/hash.h"
#include "record/symbols/elf/inflater.h"
#include "record/symbols/frames/aarch64_edges.h"
#include "record/symbols/frames/cfi_state.h"
#include "record/symbols/frames/fde_rule.h"

#include <link.h>

struct FrameTable {
    GElf_Ehdr machine;
    FrameSection section;
    FdeDirectory directory;
    GArray *index; /* made on first use, if there is no directory */
    Fde last;      /* the one last found, which is often wanted again at once */
    uint64_t last_address;
    GHashTable *rules; /* by state (see cfi_state.h) */
    GString *state;
    uint8_t *inflated;
    const ElfFile *code; /* AArch64 only: where the functions' instructions are */
    GHashTable *edges;   /* with `code`: by address, the rules that replace the table's */
};

static void free_state(void *state)
{
    g_string_free(state, true);
}

static guint hash_state(const void *state)
{
    return hash_bytes(((const GString *)state)->str, ((const GString *)state)->len);
}

static FrameTable *frame_table_new(const GElf_Ehdr *machine, FrameSection section)
{
    if (!section.bytes.size)
        return NULL;
    FrameTable *table = g_new(FrameTable, 1);
    *table = (FrameTable){.machine = *machine, .section = section};
    table->state = g_string_new(NULL);
    table->rules = g_hash_table_new_full(hash_state, (GEqualFunc)g_string_equal, free_state,
                                         (GDestroyNotify)unwind_rule_free);
    return table;
}

FrameTable *frame_table_from_eh_frame(const ElfFile *file)
{
    FrameSection section = {.word_size = elf_file_word_size(file)};
    FdeDirectory directory = {0};
    const GElf_Phdr *segment = elf_file_segment(file, PT_GNU_EH_FRAME);
    if (segment && fde_directory_read(elf_file_bytes_at(file, segment->p_vaddr), segment->p_vaddr,
                                      section.word_size, &directory)) {
        section.address = directory.eh_frame_address;
        section.bytes = elf_file_bytes_at(file, section.address);
    } else {
        ElfSection found = elf_file_section(file, ".eh_frame");
        section.address = found.header.sh_addr;
        section.bytes = found.bytes;
    }
    FrameTable *table = frame_table_new(&file->header, section);
    if (!table)
        return NULL;
    table->directory = directory;
    if (file->header.e_machine == EM_AARCH64) {
        table->code = file;
        table->edges = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    }
    return table;
}

FrameTable *frame_table_from_debug_frame(const ElfFile *file)
{
    ElfSection found = elf_file_section(file, ".debug_frame");
    FrameSection section = {.word_size = elf_file_word_size(file), .is_debug_frame = true};
    g_autofree uint8_t *inflated = section_contents(&found, &section.bytes);
    FrameTable *table = frame_table_new(&file->header, section);
    if (table)
        table->inflated = g_steal_pointer(&inflated);
    return table;
}

FrameTable *frame_table_from_memory(Bytes bytes, uint64_t address)
{
    extern const ElfW(Ehdr) __ehdr_start; /* simmer's own header, by courtesy of the linker */
    GElf_Ehdr machine = {.e_machine = __ehdr_start.e_machine};
    memcpy(machine.e_ident, __ehdr_start.e_ident, EI_NIDENT);
    return frame_table_new(&machine, (FrameSection){bytes, address, sizeof(void *)});
}

void frame_table_free(FrameTable *table)
{
    if (!table)
        return;
    g_clear_pointer(&table->index, g_array_unref);
    g_clear_pointer(&table->edges, g_hash_table_unref);
    g_hash_table_unref(table->rules);
    free_state(table->state);
    g_free(table->inflated);
    g_free(table);
}

static bool search(FrameTable *table, uint64_t address, Fde *fde)
{
    if (table->directory.entries.size)
        return fde_find_in_directory(&table->section, &table->directory, address, fde);
    if (!table->index)
        table->index = fde_index(&table->section);
    return fde_find_in_index(&table->section, table->index, address, fde);
}

bool frame_table_function(FrameTable *table, uint64_t address, Fde *fde)
{
    if (!table)
        return false;
    if (address != table->last_address || !table->last.end) {
        if (!search(table, address, fde))
            return false;
        table->last = *fde;
        table->last_address = address;
    }
    *fde = table->last;
    return true;
}

static const UnwindRule *stated_rule(FrameTable *table, const Fde *fde, uint64_t address)
{
    GString *state = table->state;
    void *rule = NULL;
    if (cfi_find_state(fde, address, state) && !(rule = g_hash_table_lookup(table->rules, state)) &&
        (rule = fde_rule(fde, &table->machine, address)))
        g_hash_table_insert(table->rules, g_string_new_len(state->str, (gssize)state->len), rule);
    return rule;
}

static const UnwindRule *rule_at_edge(FrameTable *table, const Fde *fde, uint64_t address,
                                      const UnwindRule *stated)
{
    UnwindRule *rule = g_hash_table_lookup(table->edges, &address);
    if (rule)
        return rule;
    Bytes code = bytes_slice(elf_file_bytes_at(table->code, fde->start), 0, fde->end - fde->start);
    rule = aarch64_rule_at_edge(stated, code, address - fde->start);
    if (rule)
        g_hash_table_insert(table->edges, g_memdup2(&address, sizeof address), rule);
    return rule;
}

const UnwindRule *frame_table_rule(FrameTable *table, uint64_t address)
{
    Fde fde;
    if (!frame_table_function(table, address, &fde))
        return NULL;
    const UnwindRule *stated = stated_rule(table, &fde, address);
    return stated && table->code ? rule_at_edge(table, &fde, address, stated) ?: stated : stated;
}
