#include "unwind/arch.h"
#include "unwind/x86_64_decode.h"
#include "unwind/x86_64_scan.h"

/* DWARF's numbers. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

/* Any register may hold a frame's base: realigned frames and hand-written code use many. */
static const uint8_t SAMPLED[] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP,
                                  R8,  R9,  R10, R11, R12, R13, R14, R15};

static bool holds(const uint8_t *bytes, size_t size, const char *pattern, size_t pattern_size)
{
    return memmem(bytes, size, pattern, pattern_size) != NULL;
}
#define HOLDS(bytes, size, pattern) holds(bytes, size, pattern, sizeof(pattern) - 1)

/* glibc's table stops short of the system call in clone and clone3, since a new thread, for which
 * it returns 0, comes out of it on an empty stack. */
static bool is_new_thread(const Frame *frame)
{
    uint8_t before[16];
    if (!frame_knows(frame, RAX) || frame->registers[RAX] != 0)
        return false;
    size_t size =
        frame_read_code(frame, frame->registers[RIP] - sizeof before, before, sizeof before);
    return HOLDS(before, size, "\xb8\x38\0\0\0\x0f\x05") ||
           HOLDS(before, size, "\xb8\xb3\x01\0\0\x0f\x05");
}

static bool follows_call(const Frame *frame, uint64_t address)
{
    uint8_t before[8];
    if (frame_read_code(frame, address - sizeof before, before, sizeof before) < sizeof before)
        return false;
    for (size_t length = 2; length <= sizeof before; length++) {
        X86Instruction call;
        if (x86_decode(before + sizeof before - length, length, &call) && call.length == length &&
            (call.opcode == 0xe8 || (call.opcode == 0xff && call.reg == 2)))
            return true;
    }
    return false;
}

static Step step_by_code(Frame *frame)
{
    if (!frame->interrupted)
        return STEP_FAILED;
    if (is_new_thread(frame))
        return STEP_OUTERMOST;
    X86Scan scan = x86_scan(frame->code, frame->registers[RIP]);
    uint64_t sp = frame->registers[RSP], fp = frame->registers[RBP], address;
    if (scan.verdict == X86_SCAN_FRAMED || !frame_read(frame, sp + scan.return_slot, &address) ||
        frame->code->find(frame->code->context, address - 1).id == 0 ||
        (scan.verdict == X86_SCAN_PROBABLE && !follows_call(frame, address)) ||
        (scan.fp_slot >= 0 && !frame_read(frame, sp + scan.fp_slot, &fp)))
        return STEP_FAILED;
    frame_return_to(frame, address);
    frame_set(frame, RSP, sp + scan.return_slot + FRAME_WORD);
    frame_set(frame, RBP, fp);
    return STEP_DONE;
}

/* Looks for a system call that closely follows the loading of `exit`'s number. */
static bool ends_thread(const uint8_t *bytes, size_t size)
{
    enum { SYS_EXIT = 60, SYSCALL = X86_TWO_BYTE + 0x05, REACH = 6 };
    X86Instruction instruction;
    size_t since_number = REACH;
    for (size_t at = 0; x86_decode(bytes + at, size - at, &instruction); at += instruction.length) {
        if (instruction.opcode == SYSCALL && since_number < REACH)
            return true;
        bool loads = instruction.opcode >= 0xb8 && instruction.opcode <= 0xbf;
        since_number = loads && instruction.immediate == SYS_EXIT ? 0 : since_number + 1;
    }
    return false;
}

const UnwindArch unwind_x86_64 = {
    .sampled = 0xff01ff, /* AX to IP, and R8 to R15, in <asm/perf_regs.h> */
    .dwarf_numbers = SAMPLED,
    .sp = RSP,
    .fp = RBP,
    .pc = RIP,
    .address_mask = UINT64_MAX,
    .record_tops_frame = true,
    .step_by_code = step_by_code,
    .ends_thread = ends_thread,
};
