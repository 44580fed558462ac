#include "symbols/debug_info.h"

#include "symbols/elf_image.h"
#include "symbols/inflater.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* All that names need. Line tables and variables' locations stay packed. */
static const char *const NEEDED[] = {".debug_info",     ".debug_abbrev",      ".debug_str",
                                     ".debug_line_str", ".debug_str_offsets", ".debug_addr",
                                     ".debug_ranges",   ".debug_rnglists"};

enum {
    LONGEST_UNIT_LENGTH = 12,
    /* The pages of a file count as simmer's memory from their first use until it lets them go. */
    MOST_RESIDENT = 8 << 20,
    MAPPED_AT_ONCE = 64 << 10,
};

struct DebugInfo {
    Dwarf *dwarf;
    DebugInfo *shared;
    GArray *units; /* of Range, whose value is the offset of a unit's header */
    bool units_complete;
    const char *missing_part;

    Dwarf_Off walked;    /* libdw knows the units up to here */
    GHashTable *visited; /* the offsets of the units that were handed out */
    Dwarf_Off last_visited;
    size_t resident; /* an estimate */
    bool is_mapped;  /* and never written to, so its pages can be read again */

    /* For a compressed file. Its .debug_info is inflated only up to the last unit needed. */
    ElfImage image;
    Inflater *inflater;
    ImageSection entries;
};

/* libdw does not check that a string ends. A file that itself ends in NUL, as all do that end in
 * their section headers, cannot be overrun that way. */
static bool needs_copy(const ElfFile *file)
{
    if (file->bytes.data[file->bytes.size - 1] != '\0')
        return true;
    for (ElfSection section = {0}; elf_file_next_section(file, &section);)
        if (section_is_compressed(&section))
            return true;
    return false;
}

static Dwarf *open_copy(DebugInfo *info, const ElfFile *file)
{
    g_autoptr(GPtrArray) inflaters = g_ptr_array_new_with_free_func((GDestroyNotify)inflater_free);
    ImageSection sections[G_N_ELEMENTS(NEEDED)];
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++) {
        ElfSection section = elf_file_section(file, NEEDED[i]);
        Inflater *inflater = inflater_new(&section);
        if (!inflater && (section.handle || i == 0))
            return NULL;
        if (inflater) {
            sections[inflaters->len] = (ImageSection){NEEDED[i], .size = inflater_size(inflater)};
            g_ptr_array_add(inflaters, inflater);
        }
    }
    info->image = elf_image_new(&file->header, sections, inflaters->len);
    if (!info->image.elf)
        return NULL;
    for (size_t i = 1; i < inflaters->len; i++)
        if (!inflater_fill(inflaters->pdata[i], sections[i].contents, SIZE_MAX))
            return NULL;
    info->entries = sections[0];
    info->inflater = g_ptr_array_steal_index(inflaters, 0);
    return dwarf_begin_elf(info->image.elf, DWARF_C_READ, NULL);
}

/* libdw looks for .dwo files beside a program only if it has opened the program itself. */
static Dwarf *open_beside_parts(const ElfFile *file)
{
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return NULL;
    g_autoptr(ElfFile) now = elf_file_from_descriptor(descriptor, file->path);
    bool same = now && g_bytes_equal(now->head, file->head) && g_bytes_equal(now->tail, file->tail);
    Dwarf *dwarf = same ? dwarf_begin(descriptor, DWARF_C_READ) : NULL;
    if (dwarf)
        elf_cntl(dwarf_getelf(dwarf), ELF_C_FDDONE);
    close(descriptor);
    return dwarf;
}

static Dwarf *open_plain(const ElfFile *file)
{
    Dwarf *dwarf = elf_file_has_section(file, ".debug_addr") ? open_beside_parts(file) : NULL;
    return dwarf ? dwarf : dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static bool inflate_up_to(DebugInfo *info, uint64_t end)
{
    return !info->inflater || inflater_fill(info->inflater, info->entries.contents, end);
}

static bool inflate_unit(DebugInfo *info, uint64_t offset)
{
    Cursor cursor = {{info->entries.contents, info->entries.size}, offset};
    size_t offset_width;
    return inflate_up_to(info, offset + LONGEST_UNIT_LENGTH) &&
           inflate_up_to(info, cursor_dwarf_unit_end(&cursor, &offset_width));
}

/* One unit's entry in .debug_aranges. */
static bool read_range_set(Cursor *cursor, GArray *units)
{
    size_t offset_width;
    uint64_t start = cursor->at, end = cursor_dwarf_unit_end(cursor, &offset_width);
    cursor->at += 2; /* the version */
    uint64_t unit = cursor_unsigned(cursor, offset_width);
    size_t width = cursor_unsigned(cursor, 1), segment_width = cursor_unsigned(cursor, 1);
    if (cursor->failed || (width != 4 && width != 8) || segment_width)
        return false;
    cursor->at += (start - cursor->at) % (2 * width); /* up to a whole number of pairs */
    while (cursor->at + 2 * width <= end) {
        uint64_t address = cursor_unsigned(cursor, width);
        ranges_add(units, address, address + cursor_unsigned(cursor, width), unit);
    }
    cursor->at = end;
    return true;
}

/* dwarf_getaranges would visit every unit, and so need all of them inflated. */
static void read_unit_directory(DebugInfo *info, const ElfFile *file)
{
    ElfSection section = elf_file_section(file, ".debug_aranges");
    Cursor cursor = {0};
    uint8_t *inflated = section_contents(&section, &cursor.bytes);
    while (read_range_set(&cursor, info->units))
        continue;
    g_free(inflated);
    ranges_sort(info->units);
}

DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *shared)
{
    DebugInfo *info = g_new0(DebugInfo, 1);
    info->units = ranges_new();
    info->visited = g_hash_table_new(NULL, NULL);
    info->dwarf = needs_copy(file) ? open_copy(info, file) : open_plain(file);
    info->is_mapped = !info->inflater && !file->owned;
    info->shared = shared ? debug_info_open(shared, NULL) : NULL;
    if (!info->dwarf || (shared && !info->shared)) {
        debug_info_free(info);
        return NULL;
    }
    if (shared)
        dwarf_setalt(info->dwarf, info->shared->dwarf);
    read_unit_directory(info, file);
    return info;
}

void debug_info_free(DebugInfo *info)
{
    if (!info)
        return;
    dwarf_end(info->dwarf);
    debug_info_free(info->shared);
    elf_image_clear(&info->image);
    inflater_free(info->inflater);
    g_array_unref(info->units);
    g_hash_table_unref(info->visited);
    g_free(info);
}

void debug_info_add_ranges(Dwarf_Die *die, GArray *ranges, uint64_t value)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        ranges_add(ranges, start, end, value);
}

static bool unit_at(DebugInfo *info, Dwarf_Off offset, Dwarf_Die *unit, Dwarf_Off *next)
{
    size_t header_size;
    return inflate_unit(info, offset) &&
           dwarf_nextcu(info->dwarf, offset, next, &header_size, NULL, NULL, NULL) == 0 &&
           dwarf_offdie(info->dwarf, offset + header_size, unit);
}

/* Keeps the memory for a file with gigabytes of debug info to that of a few units. */
static void account_for(DebugInfo *info, size_t size)
{
    info->resident += size;
    if (info->resident < MOST_RESIDENT || !info->is_mapped)
        return;
    char *file = elf_rawfile(dwarf_getelf(info->dwarf), &size);
    madvise(file, size, MADV_DONTNEED);
    info->resident = 0;
}

static bool step_to_next_unit(DebugInfo *info, Dwarf_Off *offset, Dwarf_Die *unit)
{
    Dwarf_Off start = *offset;
    if (!unit_at(info, start, unit, offset))
        return false;
    account_for(info, MIN(*offset - start, MAPPED_AT_ONCE));
    info->walked = MAX(info->walked, *offset);
    return true;
}

/* clang writes no .debug_aranges, so its units have to be asked one by one. */
static void add_unlisted_units(DebugInfo *info)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < info->units->len; i++)
        g_hash_table_add(listed, GSIZE_TO_POINTER(g_array_index(info->units, Range, i).value));
    Dwarf_Die unit;
    for (Dwarf_Off offset = 0, next = 0; step_to_next_unit(info, &next, &unit); offset = next)
        if (!g_hash_table_contains(listed, GSIZE_TO_POINTER(offset)))
            debug_info_add_ranges(&unit, info->units, offset);
    ranges_sort(info->units);
    info->units_complete = true;
}

/* With split DWARF the program holds only a skeleton of each unit. */
static void prefer_split_unit(DebugInfo *info, Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split;
    Dwarf_Attribute name;
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return;
    if (split.addr)
        *unit = split;
    else if (dwarf_attr(unit, DW_AT_dwo_name, &name) || dwarf_attr(unit, DW_AT_GNU_dwo_name, &name))
        info->missing_part = dwarf_formstring(&name);
}

bool debug_info_unit(DebugInfo *info, uint64_t address, Dwarf_Die *unit)
{
    if (!info->units_complete && !ranges_find(info->units, address))
        add_unlisted_units(info);
    const Range *range = ranges_find(info->units, address);
    if (!range)
        return false;
    /* libdw would walk there by itself, but keep a page of each unit on the way. */
    Dwarf_Off next = info->walked;
    while (next < range->value && step_to_next_unit(info, &next, unit))
        continue;
    if (!unit_at(info, range->value, unit, &next))
        return false;
    if (g_hash_table_add(info->visited, GSIZE_TO_POINTER(range->value)))
        account_for(info, next - range->value);
    else if (range->value != info->last_visited)
        account_for(info, MIN(next - range->value, 4 * MAPPED_AT_ONCE));
    info->last_visited = range->value;
    prefer_split_unit(info, unit);
    return true;
}

bool debug_info_follow(DebugInfo *info, Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute reference;
    if (!dwarf_attr(die, attribute, &reference))
        return false;
    if (reference.form == DW_FORM_ref_addr || reference.form == DW_FORM_ref_sig8)
        inflate_up_to(info, UINT64_MAX);
    if (reference.form == DW_FORM_GNU_ref_alt && info->shared)
        inflate_up_to(info->shared, UINT64_MAX);
    return dwarf_formref_die(&reference, target) != NULL;
}

const char *debug_info_missing_part(const DebugInfo *info)
{
    return info->missing_part;
}
