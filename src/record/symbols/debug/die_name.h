/* The whole name of a function in DWARF, as its symbol would have given it. */
#pragma once
#include "record/symbols/cache/known_calls.h"
#include "record/symbols/debug/debug_info.h"

typedef struct DieNames DieNames;

/* Both must outlive the result. Names are sought in `known` first, and added to it. */
DieNames *die_names_new(DebugInfo *info, KnownCalls *known);
void die_names_free(DieNames *names);

/* `function` is a subprogram or an inlined call of one. NULL if it has no name. The name lives as
 * long as `names`. */
const char *die_names_function(DieNames *names, Dwarf_Die *function);
