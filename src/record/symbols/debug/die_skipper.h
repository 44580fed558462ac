/* Steps from an entry of DWARF to its next sibling. To find the code at one address takes passing
 * over thousands of entries, and dwarf_siblingof() takes a lock and decodes an abbreviation for
 * each. Here each abbreviation is worked out once. Anything unusual is left to libdw. */
#pragma once
#include <elfutils/libdw.h>
#include <stdbool.h>

typedef struct DieSkipper DieSkipper;

/* It must not be used once the Dwarf of any entry that it has seen is closed. */
DieSkipper *die_skipper_new(void);
void die_skipper_free(DieSkipper *skipper);

/* Moves `die` on. False if it was the last. */
bool die_skipper_next(DieSkipper *skipper, Dwarf_Die *die);

#define EACH_CHILD(skipper, child, parent)                                                         \
    for (bool has_child = dwarf_child(parent, child) == 0; has_child;                              \
         has_child = die_skipper_next(skipper, child))
