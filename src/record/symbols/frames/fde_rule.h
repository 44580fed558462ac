/* Has libdw run one FDE's instructions, and turns the outcome into an UnwindRule. */
#pragma once
#include "record/symbols/frames/fde.h"
#include "record/symbols/frames/rule.h"

#include <gelf.h>

/* The rule at `address`, or NULL. `machine` is the header of the
 * file that the FDE came from. Its instructions must have passed cfi_find_state(). */
UnwindRule *fde_rule(const Fde *fde, const GElf_Ehdr *machine, uint64_t address);

/* x86-64: the rule where the return address lies `depth` bytes above the stack pointer, with the
 * caller's frame pointer just below it if `saved_frame_pointer`. */
UnwindRule *unwind_rule_for_depth(int32_t depth, bool saved_frame_pointer);
/* The rule for a Go frame of `depth` bytes on AArch64. It has the return address at the stack
 * pointer, and the caller's frame pointer just below that. */
UnwindRule *unwind_rule_for_go_aarch64(int32_t depth);
UnwindRule *unwind_rule_outermost(void);

void unwind_rule_free(UnwindRule *rule);
