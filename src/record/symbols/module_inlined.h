/* The part of a module's names that comes from DWARF, or from what the cache kept of it. */
#pragma once
#include "record/symbols/code_name.h"
#include "record/symbols/module.h"

/* Adds the inlined functions and the lines at `address`, and the function too if it has no name. */
void module_add_inlined(Module *module, uint64_t address, CodeName *name);
/* Puts what module_add_inlined() has read in the cache, for later launches. */
void module_keep_names(Module *module);
/* The function that debug info says is called by the call whose last byte is at `offset`, or NULL.
 * For an offset that module_add_inlined() has named. */
const char *module_name_callee(Module *module, uint64_t offset);
