#include "record/symbols/debug/debug_info.h"

#include "base/each.h"
#include "record/symbols/debug/debug_copy.h"
#include "record/symbols/elf/inflater.h"
#include "record/symbols/ranges.h"

#include <dwarf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* The pages of a file count as simmer's memory from their first use until it lets them go. */
    MOST_RESIDENT = 8 << 20,
    MAPPED_AT_ONCE = 64 << 10,
};

struct DebugInfo {
    Dwarf *dwarf;
    Bytes entries; /* .debug_info, where libdw has it */
    DebugInfo *shared;
    GArray *units; /* of Range, whose value is the offset of a unit's header */
    bool units_complete;
    bool is_split;
    const char *missing_part;
    DieSkipper *skipper;

    Dwarf_Off walked;    /* libdw knows the units up to here */
    GHashTable *visited; /* the offsets of the units that were handed out */
    Dwarf_Off last_visited;
    size_t resident; /* an estimate */
    bool is_mapped;  /* and never written to, so its pages can be read again */

    UnitLines lines; /* as last given, for this unit, plus one: */
    Dwarf_Off lines_unit;

    const ElfFile *file, *shared_file;
    ElfImage copy;    /* of a compressed file */
    bool is_partial;  /* that lacks some units */
    DebugInfo *whole; /* opened once an entry refers to one of those */
};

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

/* A unit that the directory does not list may hold what others share. It may also hold code, but
 * only an address that is not listed either is worth inflating the rest for. */
static UnitChoice choose_units(const GArray *units, const GArray *addresses)
{
    UnitChoice choice = {g_hash_table_new(NULL, NULL), 0};
    for (size_t i = 0; i < units->len; i++)
        g_hash_table_add(choice.skipped, GSIZE_TO_POINTER(g_array_index(units, Range, i).value));
    for (size_t i = 0; i < addresses->len; i++) {
        const Range *range = ranges_find(units, g_array_index(addresses, uint64_t, i));
        choice.last = MAX(choice.last, range ? range->value : UINT64_MAX);
        if (range)
            g_hash_table_remove(choice.skipped, GSIZE_TO_POINTER(range->value));
    }
    return choice;
}

static Dwarf *open_copy(DebugInfo *info, const GArray *addresses)
{
    UnitChoice choice = addresses ? choose_units(info->units, addresses) : ALL_UNITS;
    info->is_partial = addresses != NULL;
    info->copy = debug_copy_make(info->file, choice);
    g_clear_pointer(&choice.skipped, g_hash_table_unref);
    return info->copy.elf ? dwarf_begin_elf(info->copy.elf, DWARF_C_READ, NULL) : NULL;
}

static Bytes find_section(Elf *elf, const char *name)
{
    ElfFile file = {.elf = elf};
    file.bytes.data = (const uint8_t *)elf_rawfile(elf, &file.bytes.size);
    return elf_file_section(&file, name).bytes;
}

static void add_unlisted_units(DebugInfo *info);

DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *shared, const GArray *addresses)
{
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){.units = ranges_new(),
                        .visited = g_hash_table_new(NULL, NULL),
                        .skipper = die_skipper_new(),
                        .file = file,
                        .shared_file = shared};
    read_unit_directory(info, file);
    info->dwarf = debug_copy_is_needed(file) ? open_copy(info, addresses) : open_plain(file);
    info->is_mapped = !info->copy.elf && !file->owned;
    info->shared = shared ? debug_info_open(shared, NULL, NULL) : NULL;
    if (!info->dwarf || (shared && !info->shared)) {
        debug_info_free(info);
        return NULL;
    }
    info->entries = find_section(dwarf_getelf(info->dwarf), ".debug_info");
    if (shared)
        dwarf_setalt(info->dwarf, info->shared->dwarf);
    /* Several units may claim an address, and its lines must come from the same one as its names.
     */
    EACH (const uint64_t, address, addresses)
        if (!info->units_complete && !ranges_find(info->units, *address))
            add_unlisted_units(info);
    return info;
}

void debug_info_free(DebugInfo *info)
{
    if (!info)
        return;
    die_skipper_free(info->skipper);
    dwarf_end(info->dwarf);
    debug_info_free(info->shared);
    debug_info_free(info->whole);
    elf_image_clear(&info->copy);
    g_array_unref(info->units);
    g_hash_table_unref(info->visited);
    g_free(info);
}

void debug_info_add_ranges(Dwarf_Die *die, GArray *ranges, uint64_t value)
{
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        ranges_add(ranges, start, end, value);
}

static bool unit_at(DebugInfo *info, Dwarf_Off offset, Dwarf_Die *unit, Dwarf_Off *next)
{
    size_t header_size;
    return dwarf_nextcu(info->dwarf, offset, next, &header_size, NULL, NULL, NULL) == 0 &&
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
    info->is_split = true;
    if (split.addr)
        *unit = split;
    else if (dwarf_attr(unit, DW_AT_dwo_name, &name) || dwarf_attr(unit, DW_AT_GNU_dwo_name, &name))
        info->missing_part = dwarf_formstring(&name);
}

static const Range *find_range(DebugInfo *info, uint64_t address)
{
    if (!info->units_complete && !ranges_find(info->units, address))
        add_unlisted_units(info);
    return ranges_find(info->units, address);
}

/* libdw would walk there by itself, but keep a page of each unit on the way. */
static bool walk_to_unit(DebugInfo *info, Dwarf_Off offset, Dwarf_Die *unit, Dwarf_Off *next)
{
    *next = info->walked;
    while (*next < offset && step_to_next_unit(info, next, unit))
        continue;
    return unit_at(info, offset, unit, next);
}

bool debug_info_lines(DebugInfo *info, uint64_t address, UnitLines *lines)
{
    const Range *range = find_range(info, address);
    if (!range)
        return false;
    if (info->lines_unit != range->value + 1) {
        Dwarf_Die unit;
        Dwarf_Off next;
        Dwarf_Attribute attribute;
        Dwarf_Word offset;
        if (!walk_to_unit(info, range->value, &unit, &next) ||
            dwarf_formudata(dwarf_attr(&unit, DW_AT_stmt_list, &attribute), &offset) != 0)
            return false;
        info->lines =
            (UnitLines){offset, dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute))};
        info->lines_unit = range->value + 1;
        account_for(info, MIN(next - range->value, MAPPED_AT_ONCE));
    }
    *lines = info->lines;
    return true;
}

Bytes debug_info_section(const DebugInfo *info, const char *name)
{
    return find_section(info->copy.elf ?: info->file->elf, name);
}

bool debug_info_unit(DebugInfo *info, uint64_t address, Dwarf_Die *unit)
{
    const Range *range = find_range(info, address);
    Dwarf_Off next;
    if (!range || !walk_to_unit(info, range->value, unit, &next))
        return false;
    if (g_hash_table_add(info->visited, GSIZE_TO_POINTER(range->value)))
        account_for(info, next - range->value);
    else if (range->value != info->last_visited)
        account_for(info, MIN(next - range->value, 4 * MAPPED_AT_ONCE));
    info->last_visited = range->value;
    prefer_split_unit(info, unit);
    return true;
}

/* No reference is to a null entry, which is all that stands where a unit was left out. */
static bool follow(Dwarf_Attribute *reference, Dwarf_Die *target)
{
    return reference && dwarf_formref_die(reference, target) && *(const uint8_t *)target->addr != 0;
}

static bool follow_in_whole(DebugInfo *info, Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    if (!info->whole)
        info->whole = debug_info_open(info->file, info->shared_file, NULL);
    info->is_partial = info->whole != NULL; /* so that it is tried only once */
    Dwarf_Die same;
    Dwarf_Attribute reference;
    return info->whole && dwarf_offdie(info->whole->dwarf, dwarf_dieoffset(die), &same) &&
           follow(dwarf_attr(&same, attribute, &reference), target);
}

bool debug_info_follow(DebugInfo *info, Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute reference;
    if (!debug_info_attribute(die, attribute, &reference))
        return false;
    return follow(&reference, target) ||
           (info->is_partial && dwarf_cu_getdwarf(die->cu) == info->dwarf &&
            follow_in_whole(info, die, attribute, target));
}

bool debug_info_holds(const DebugInfo *info, const Dwarf_Die *die)
{
    return (uintptr_t)die->addr - (uintptr_t)info->entries.data < info->entries.size &&
           *(const uint8_t *)die->addr != 0;
}

char *debug_info_cache_key(const DebugInfo *info, Dwarf_Die *die, const char *what)
{
    enum { SMALLEST_WORTH_KEEPING = 512 << 10 };
    Dwarf_Off offset = dwarf_dieoffset(die), start = offset - dwarf_cuoffset(die), end;
    if (!debug_info_holds(info, die) ||
        dwarf_nextcu(info->dwarf, start, &end, NULL, NULL, NULL, NULL) != 0 ||
        end - start < SMALLEST_WORTH_KEEPING)
        return NULL;
    return elf_file_cache_key(info->file, what, offset);
}

DieSkipper *debug_info_skipper(const DebugInfo *info)
{
    return info->skipper;
}

bool debug_info_is_split(const DebugInfo *info)
{
    return info->is_split;
}

const char *debug_info_missing_part(const DebugInfo *info)
{
    return info->missing_part;
}
