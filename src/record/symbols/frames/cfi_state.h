/* Reduces an FDE's instructions, up to some address, to those that make the rule there. Most
 * functions begin alike, so a few hundred rules serve a whole program, and libdw need make each
 * only once.
 *
 * It also screens the instructions before libdw runs them. libdw makes room for every register up
 * to the highest one named, which in a corrupt table takes gigabytes. */
#pragma once
#include "record/symbols/frames/fde.h"

/* Fills `state` with bytes that are equal, within one section, only where the rules are. False if
 * the instructions are not plausible. */
bool cfi_find_state(const Fde *fde, uint64_t address, GString *state);
