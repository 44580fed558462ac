/* A file's DWARF, opened so that only the units that are asked for are ever read. */
#pragma once
#include "record/symbols/debug/die_skipper.h"
#include "record/symbols/elf/elf_file.h"

#include <elfutils/libdw.h>

typedef struct DebugInfo DebugInfo;

/* `shared` is the file that dwz split from it, or NULL. Both must outlive the result. `addresses`
 * (of uint64_t) are all that will be asked about, or NULL for any. Gives NULL if there is no DWARF
 * that can be read. */
DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *shared, const GArray *addresses);
void debug_info_free(DebugInfo *info);

/* The compilation unit that holds the code at `address`. */
bool debug_info_unit(DebugInfo *info, uint64_t address, Dwarf_Die *unit);

/* Where a unit's lines are. */
typedef struct {
    uint64_t offset;    /* of its table in .debug_line */
    const char *folder; /* in which it was compiled, or NULL */
} UnitLines;

/* Those of the unit that holds the code at `address`. Fastest in the order of the addresses. */
bool debug_info_lines(DebugInfo *info, uint64_t address, UnitLines *lines);

/* The unpacked contents of one of the sections that names need, such as .debug_str. */
Bytes debug_info_section(const DebugInfo *info, const char *name);

/* As dwarf_attr(), but quick to say that there is none: that takes only the abbreviation. */
static inline Dwarf_Attribute *debug_info_attribute(Dwarf_Die *die, unsigned name,
                                                    Dwarf_Attribute *attribute)
{
    return dwarf_hasattr(die, name) ? dwarf_attr(die, name, attribute) : NULL;
}

/* The entry that an attribute of `die` refers to. Use this, and none of libdw's functions that
 * follow references by themselves: the entry may be in a unit that was left packed. */
bool debug_info_follow(DebugInfo *info, Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);

/* Adds the addresses of an entry's code to `ranges` (see ranges.h). */
void debug_info_add_ranges(Dwarf_Die *die, GArray *ranges, uint64_t value);

/* False for an entry of the shared file, of a .dwo file, or of a unit that was left packed. */
bool debug_info_holds(const DebugInfo *info, const Dwarf_Die *die);

/* A key in the cache for a list of what an entry holds; or NULL, as it is for an entry whose unit
 * is quick to walk. */
char *debug_info_cache_key(const DebugInfo *info, Dwarf_Die *die, const char *what);

/* For the entries of `info`, and those that they refer to. */
DieSkipper *debug_info_skipper(const DebugInfo *info);

/* Whether any unit that was asked for is split into a .dwo file, found or not. */
bool debug_info_is_split(const DebugInfo *info);
/* The name of a split DWARF file (.dwo) that was needed and not found, or NULL. */
const char *debug_info_missing_part(const DebugInfo *info);
