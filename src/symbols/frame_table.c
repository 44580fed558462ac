#include "symbols/frame_table.h"

#include "symbols/fde_rule.h"
#include "symbols/inflater.h"

#include <link.h>

/* A stretch of code with one rule. Most of a function is a single row. */
typedef struct {
    uint64_t end;   /* first, as the key */
    uint64_t start; /* the lowest address asked for so far */
    UnwindRule *rule;
} Row;

struct FrameTable {
    GElf_Ehdr machine;
    FrameSection section;
    FdeDirectory directory;
    GArray *index; /* made on first use, if there is no directory */
    GTree *rows;
    uint8_t *inflated;
};

static int compare_ends(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void row_free(void *row)
{
    unwind_rule_free(((Row *)row)->rule);
    g_free(row);
}

static FrameTable *frame_table_new(const GElf_Ehdr *machine, FrameSection section)
{
    if (!section.bytes.size)
        return NULL;
    FrameTable *table = g_new(FrameTable, 1);
    *table = (FrameTable){.machine = *machine, .section = section};
    table->rows = g_tree_new_full(compare_ends, NULL, NULL, row_free);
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
    if (table)
        table->directory = directory;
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
    g_tree_unref(table->rows);
    g_free(table->inflated);
    g_free(table);
}

bool frame_table_function(FrameTable *table, uint64_t address, Fde *fde)
{
    if (!table)
        return false;
    if (table->directory.entries.size)
        return fde_find_in_directory(&table->section, &table->directory, address, fde);
    if (!table->index)
        table->index = fde_index(&table->section);
    return fde_find_in_index(&table->section, table->index, address, fde);
}

const UnwindRule *frame_table_rule(FrameTable *table, uint64_t address)
{
    GTreeNode *next = table ? g_tree_upper_bound(table->rows, &address) : NULL;
    Row *row = next ? g_tree_node_value(next) : NULL;
    if (row && row->start <= address)
        return row->rule;

    Fde fde;
    uint64_t end;
    UnwindRule *rule = frame_table_function(table, address, &fde)
                           ? fde_rule(&fde, &table->machine, address, &end)
                           : NULL;
    if (!rule)
        return NULL;
    row = g_tree_lookup(table->rows, &end);
    if (row) {
        unwind_rule_free(rule);
        row->start = address;
    } else {
        row = g_memdup2(&(Row){end, address, rule}, sizeof *row);
        g_tree_insert(table->rows, row, row);
    }
    return row->rule;
}
