#include "unwind/x86_64_scan.h"

#include "unwind/x86_64_decode.h"

#include <glib.h>

enum { RSP = 4, RBP = 5, WORD = 8 };
enum { MAX_INSTRUCTIONS = 256, WINDOW = 256 };

typedef struct {
    const UnwindCode *code;
    uint64_t address; /* of the next instruction */
    uint64_t window_start;
    size_t window_size;
    uint8_t window[WINDOW];
    int64_t depth;  /* the stack pointer, less what it was at the start */
    bool pushed_fp; /* so a later pop only undoes that */
    X86Scan result;
} Scanner;

static bool decode_in_window(const Scanner *scanner, X86Instruction *instruction)
{
    uint64_t offset = scanner->address - scanner->window_start;
    return offset < scanner->window_size &&
           x86_decode(scanner->window + offset, scanner->window_size - offset, instruction);
}

static bool fetch(Scanner *scanner, X86Instruction *instruction)
{
    if (!decode_in_window(scanner, instruction)) {
        const UnwindCode *code = scanner->code;
        scanner->window_start = scanner->address;
        scanner->window_size = code->read(code->context, scanner->address, scanner->window, WINDOW);
        if (!decode_in_window(scanner, instruction))
            return false;
    }
    scanner->address += instruction->length;
    return true;
}

/* Each of the functions below returns whether the scan goes on. */

static bool conclude(Scanner *scanner, int verdict, int64_t return_slot)
{
    scanner->result.verdict = return_slot >= 0 ? verdict : X86_SCAN_FRAMED;
    scanner->result.return_slot = return_slot;
    return false;
}

static bool move_sp(Scanner *scanner, int64_t bytes)
{
    scanner->depth += bytes;
    return true;
}

static bool follow_pop(Scanner *scanner, unsigned reg)
{
    if (reg == RBP && !scanner->pushed_fp)
        scanner->result.fp_slot = scanner->depth;
    return reg != RSP && move_sp(scanner, WORD);
}

static bool follow_move(Scanner *scanner, unsigned to, unsigned from)
{
    if (to == RBP && from == RSP)
        return conclude(scanner, X86_SCAN_CERTAIN, scanner->depth + WORD);
    return to != RSP;
}

static bool follow_arithmetic(Scanner *scanner, const X86Instruction *instruction)
{
    enum { ADD = 0, SUB = 5, CMP = 7 };
    if (instruction->direct != RSP || instruction->reg == CMP)
        return true;
    if (instruction->reg == ADD)
        return move_sp(scanner, instruction->immediate);
    return instruction->reg == SUB && move_sp(scanner, -instruction->immediate);
}

static bool follow_indirect(Scanner *scanner, const X86Instruction *instruction)
{
    enum { INC = 0, DEC = 1, JMP = 4, PUSH = 6 };
    unsigned operation = instruction->reg & 7;
    /* A jump through a table is a switch. What a stub pushes lies below its return address. */
    if (operation == JMP && !instruction->indexed)
        return conclude(scanner, X86_SCAN_PROBABLE, MAX(scanner->depth, 0));
    return operation == PUSH ? move_sp(scanner, -WORD) : operation == INC || operation == DEC;
}

/* A conditional jump is never taken, which leads out of most loops. */
static bool follow(Scanner *scanner, const X86Instruction *instruction)
{
    switch (instruction->opcode) {
    case 0x50 ... 0x57: /* push */
        scanner->pushed_fp |= instruction->reg == RBP;
        return move_sp(scanner, -WORD);
    case 0x68:
    case 0x6a:
    case 0x9c:
        return move_sp(scanner, -WORD);
    case 0x58 ... 0x5f: /* pop */
        return follow_pop(scanner, instruction->reg);
    case 0x8f:
    case 0x9d:
        return follow_pop(scanner, instruction->direct);
    case 0x89: /* mov */
        return follow_move(scanner, instruction->direct, instruction->reg);
    case 0x8b:
        return follow_move(scanner, instruction->reg, instruction->direct);
    case 0x8d: /* lea */
        return instruction->reg != RSP || (instruction->base == RSP && !instruction->indexed &&
                                           move_sp(scanner, instruction->displacement));
    case 0x81:
    case 0x83:
        return follow_arithmetic(scanner, instruction);
    case 0x01: /* add, and, sub, xchg between registers */
    case 0x03:
    case 0x21:
    case 0x23:
    case 0x29:
    case 0x2b:
    case 0x87:
        return instruction->reg != RSP && instruction->direct != RSP;
    case 0xe9: /* jmp */
    case 0xeb:
        scanner->address += (uint64_t)instruction->immediate;
        return true;
    case 0xff:
        return follow_indirect(scanner, instruction);
    case 0xc2: /* ret */
    case 0xc3:
        return conclude(scanner, X86_SCAN_CERTAIN, scanner->depth);
    case 0xc9: /* leave */
    case 0xe8: /* call */
        return false;
    default:
        return true;
    }
}

X86Scan x86_scan(const UnwindCode *code, uint64_t address)
{
    Scanner scanner = {.code = code, .address = address, .result = {.fp_slot = -1}};
    X86Instruction instruction;
    for (int i = 0; i < MAX_INSTRUCTIONS; i++)
        if (!fetch(&scanner, &instruction) || !follow(&scanner, &instruction))
            break;
    return scanner.result;
}
