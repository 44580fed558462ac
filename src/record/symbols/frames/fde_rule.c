#include "record/symbols/frames/fde_rule.h"

#include "record/symbols/elf/elf_image.h"
#include "record/symbols/frames/aarch64_instruction.h"
#include "record/symbols/frames/expression.h"

#include <dwarf.h>
#include <stdlib.h>

enum { ENTRY_HEADER_SIZE = 8, X86_64_RBP = 6, X86_64_RSP = 7 };

static UnwindRule *rule_new(size_t saved_count)
{
    UnwindRule *rule = g_malloc0(sizeof *rule + saved_count * sizeof *rule->saved);
    rule->saved_count = saved_count;
    return rule;
}

UnwindRule *unwind_rule_outermost(void)
{
    UnwindRule *rule = rule_new(0);
    rule->outermost = true;
    return rule;
}

UnwindRule *unwind_rule_for_depth(int32_t depth, bool saved_frame_pointer)
{
    UnwindRule *rule = rule_new(saved_frame_pointer);
    rule->cfa = (UnwindValue){UNWIND_FROM_REGISTER, .base = X86_64_RSP, .offset = depth + 8};
    rule->return_address = (UnwindValue){UNWIND_FROM_CFA, .load = true, .offset = -8};
    rule->keeps_frame_pointer = saved_frame_pointer;
    if (saved_frame_pointer)
        rule->saved[0] =
            (UnwindValue){UNWIND_FROM_CFA, .load = true, .target = X86_64_RBP, .offset = -16};
    return rule;
}

UnwindRule *unwind_rule_for_go_aarch64(int32_t depth)
{
    bool has_frame = depth > 0;
    UnwindRule *rule = rule_new(has_frame);
    rule->cfa = (UnwindValue){UNWIND_FROM_REGISTER, .base = AARCH64_SP, .offset = depth};
    rule->return_address = (UnwindValue){UNWIND_FROM_REGISTER, .base = AARCH64_LR};
    rule->keeps_frame_pointer = has_frame;
    if (has_frame) {
        rule->return_address = (UnwindValue){UNWIND_FROM_CFA, .load = true, .offset = -depth};
        rule->saved[0] = (UnwindValue){UNWIND_FROM_CFA, .load = true, .target = AARCH64_FP,
                                       .offset = -depth - 8};
    }
    return rule;
}

void unwind_rule_free(UnwindRule *rule)
{
    if (!rule)
        return;
    g_free((void *)rule->cfa.expression);
    g_free((void *)rule->return_address.expression);
    for (size_t i = 0; i < rule->saved_count; i++)
        g_free((void *)rule->saved[i].expression);
    g_free(rule);
}

static UnwindValue from_register(uint64_t number, uint64_t offset)
{
    return (UnwindValue){UNWIND_FROM_REGISTER, .base = number, .offset = (int32_t)offset};
}

/* libdw states every rule as an expression. The common ones need no evaluator. */
static UnwindValue simplify(const Dwarf_Op *operations, size_t count)
{
    const Dwarf_Op *last = &operations[count - 1];
    bool on_cfa = operations[0].atom == DW_OP_call_frame_cfa;
    if (on_cfa && count == 1)
        return (UnwindValue){UNWIND_FROM_CFA};
    if (on_cfa && count == 2 && last->atom == DW_OP_plus_uconst)
        return (UnwindValue){UNWIND_FROM_CFA, .offset = (int32_t)last->number};
    if (count == 1U + on_cfa && last->atom >= DW_OP_breg0 && last->atom <= DW_OP_breg31)
        return from_register(last->atom - DW_OP_breg0, last->number);
    if (count == 1U + on_cfa && last->atom == DW_OP_bregx && last->number < UNWIND_REGISTERS)
        return from_register(last->number, last->number2);
    return (UnwindValue){UNWIND_FROM_EXPRESSION,
                         .expression = unwind_expression_new(operations, count)};
}

typedef enum { REGISTER_SAVED, REGISTER_KEPT, REGISTER_UNDEFINED, REGISTER_UNREADABLE } Fate;

static Fate read_register(Dwarf_Frame *frame, int number, UnwindValue *value)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
        return REGISTER_UNREADABLE;
    if (count == 0)
        return operations ? REGISTER_UNDEFINED : REGISTER_KEPT;
    if (operations[0].atom == DW_OP_regx && operations[0].number < UNWIND_REGISTERS) {
        *value = from_register(operations[0].number, 0);
    } else {
        bool is_value = count > 1 && operations[count - 1].atom == DW_OP_stack_value;
        *value = simplify(operations, count - is_value);
        value->load = !is_value;
    }
    value->target = number;
    return REGISTER_SAVED;
}

/* libdw adds the ABI's rule that the caller's stack pointer is the CFA, which goes without saying.
 */
static bool is_the_cfa(const UnwindValue *value)
{
    return value->source == UNWIND_FROM_CFA && !value->load && value->offset == 0;
}

static UnwindRule *convert(Dwarf_Frame *frame)
{
    bool signal_frame;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &signal_frame);
    Dwarf_Op *cfa;
    size_t cfa_count;
    if (return_register < 0 || return_register >= UNWIND_REGISTERS ||
        dwarf_frame_cfa(frame, &cfa, &cfa_count) != 0)
        return NULL;
    UnwindValue return_address = from_register(return_register, 0);
    Fate fate = read_register(frame, return_register, &return_address);
    if (fate == REGISTER_UNDEFINED)
        return unwind_rule_outermost();
    if (fate == REGISTER_UNREADABLE || cfa_count == 0 || cfa[0].atom == DW_OP_call_frame_cfa) {
        g_free((void *)return_address.expression);
        return NULL;
    }

    UnwindValue saved[UNWIND_REGISTERS];
    size_t count = 0;
    for (int number = 0; number < UNWIND_REGISTERS; number++)
        if (number != return_register &&
            read_register(frame, number, &saved[count]) == REGISTER_SAVED)
            count += !is_the_cfa(&saved[count]);

    UnwindRule *rule = rule_new(count);
    rule->signal_frame = signal_frame;
    rule->cfa = simplify(cfa, cfa_count);
    rule->return_address = return_address;
    memcpy(rule->saved, saved, count * sizeof *saved);
    return rule;
}

static uint8_t *write_entry(uint8_t *to, uint32_t id, Bytes body)
{
    uint32_t header[] = {sizeof id + body.size, id};
    return mempcpy(mempcpy(to, header, sizeof header), body.data, body.size);
}

/* An .eh_frame of just this FDE, at its old address. Given a whole section that has no directory,
 * libdw would decode and keep every entry before the one we need. */
static ElfImage isolate(const Fde *fde, const GElf_Ehdr *machine)
{
    size_t cie_size = ENTRY_HEADER_SIZE + fde->cie.size;
    ImageSection section = {.name = ".eh_frame",
                            .address = fde->body_address - ENTRY_HEADER_SIZE - cie_size,
                            .size = cie_size + ENTRY_HEADER_SIZE + fde->body.size};
    ElfImage image = elf_image_new(machine, &section, 1);
    if (image.elf)
        write_entry(write_entry(section.contents, 0, fde->cie), cie_size + 4, fde->body);
    return image;
}

UnwindRule *fde_rule(const Fde *fde, const GElf_Ehdr *machine, uint64_t address)
{
    ElfImage image = isolate(fde, machine);
    Dwarf_CFI *table = image.elf ? dwarf_getcfi_elf(image.elf) : NULL;
    Dwarf_Frame *frame = NULL;
    UnwindRule *rule = NULL;
    if (table && dwarf_cfi_addrframe(table, address, &frame) == 0)
        rule = convert(frame);
    free(frame);
    dwarf_cfi_end(table);
    elf_image_clear(&image);
    return rule;
}
