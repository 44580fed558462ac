/* Finds the function at an address, and the functions inlined there, from DWARF debug info. */
#pragma once
#include "record/symbols/cache/known_calls.h"
#include "record/symbols/debug/debug_info.h"

typedef struct Inlines Inlines;

/* Both must outlive the result. `known` is as for die_names_new(). */
Inlines *inlines_new(DebugInfo *info, KnownCalls *known);
void inlines_free(Inlines *inlines);

typedef struct {
    const char *name; /* or NULL; it lives as long as `inlines` */
    /* Where the function before this one calls it: a file as the unit numbers them, and a line,
     * which is 0 if that is not known. */
    uint32_t call_file, call_line;
} InlinedCall;

/* The function itself, then those inlined into it, outermost first. Gives their number. */
size_t inlines_at(Inlines *inlines, uint64_t address, InlinedCall *calls, size_t room);

/* The function that is called by the call whose last byte is at `address`, or NULL. Compilers
 * record that in optimised code, for calls that are not through a pointer. */
const char *inlines_callee_at(Inlines *inlines, uint64_t address);
