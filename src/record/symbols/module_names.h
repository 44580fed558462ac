/* Names a module's code. It tries Go's function table, PLT stubs, symbols and debug info, in that
 * order, and falls back on the file's name with an address. */
#pragma once
#include "record/symbols/code_name.h"
#include "record/symbols/module.h"

/* Names the code by symbol tables on this machine alone, which is cheap. */
void module_name_function(Module *module, uint64_t offset, CodeName *name);
/* Announces a call of module_name_inlined(). If one is announced, all must be, before the first is
 * made: only their part of compressed debug info is then unpacked. Code that was not announced
 * gets no lines from debug info. */
void module_expect(Module *module, uint64_t offset);
/* Adds the inlined functions, and lines. May read debug info, and wait for debuginfod if that is
 * set up. Fastest in the order of the offsets. */
void module_name_inlined(Module *module, uint64_t offset, CodeName *name);
