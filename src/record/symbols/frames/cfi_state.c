#include "record/symbols/frames/cfi_state.h"

#include "flame/put.h"

#include <dwarf.h>

enum { HIGHEST_REGISTER = 2047, MOST_REMEMBERED = 64, OPERAND_BITS = 0x3f };

/* By opcode: r is a register, n a number, b a block, and a digit that many bytes. */
static const char *operands_of(unsigned opcode)
{
    switch (opcode) {
    case DW_CFA_advance_loc1:
        return "1";
    case DW_CFA_advance_loc2:
        return "2";
    case DW_CFA_advance_loc4:
        return "4";
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_def_cfa_register:
        return "r";
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_GNU_negative_offset_extended:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
    case DW_CFA_register:
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        return "rn";
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        return "rb";
    case DW_CFA_def_cfa_expression:
        return "b";
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_GNU_args_size:
    case DW_CFA_offset ... DW_CFA_restore - 1:
        return "n";
    case DW_CFA_set_loc: /* which no current assembler writes */
    case DW_CFA_MIPS_advance_loc8:
        return NULL;
    default:
        return "";
    }
}

/* Moves past one instruction, and gives its last operand. */
static uint64_t read_instruction(Cursor *cursor, unsigned *opcode)
{
    *opcode = cursor_unsigned(cursor, 1);
    const char *operand = operands_of(*opcode);
    uint64_t value = *opcode & OPERAND_BITS;
    cursor->failed |= !operand;
    for (; operand && *operand; operand++) {
        value = g_ascii_isdigit(*operand) ? cursor_unsigned(cursor, *operand - '0')
                                          : cursor_leb128(cursor);
        cursor->failed |= *operand == 'r' && value > HIGHEST_REGISTER;
        if (*operand == 'b')
            cursor_bytes(cursor, value);
    }
    return value;
}

static bool is_advance(unsigned opcode)
{
    return (opcode & ~OPERAND_BITS) == DW_CFA_advance_loc ||
           (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4);
}

bool cfi_find_state(const Fde *fde, uint64_t address, GString *state)
{
    unsigned opcode;
    Cursor cursor = {fde->first_instructions};
    while (cursor.at < cursor.bytes.size && !cursor.failed)
        read_instruction(&cursor, &opcode);
    put_bytes(g_string_truncate(state, 0), (const char *)&fde->cie.data, sizeof fde->cie.data);
    size_t remembered[MOST_REMEMBERED], depth = 0; /* the lengths that `state` had then */
    uint64_t reached = fde->start;
    for (cursor = (Cursor){fde->instructions, 0, cursor.failed};
         cursor.at < cursor.bytes.size && !cursor.failed && reached <= address;) {
        uint64_t start = cursor.at, operand = read_instruction(&cursor, &opcode);
        if (is_advance(opcode))
            reached += operand * fde->code_alignment;
        else if (opcode == DW_CFA_remember_state && depth == MOST_REMEMBERED)
            return false;
        else if (opcode == DW_CFA_remember_state)
            remembered[depth++] = state->len;
        else if (opcode == DW_CFA_restore_state && depth > 0)
            g_string_truncate(state, remembered[--depth]);
        else if (opcode != DW_CFA_nop && opcode != DW_CFA_GNU_args_size)
            put_bytes(state, (const char *)cursor.bytes.data + start, cursor.at - start);
    }
    return !cursor.failed;
}
