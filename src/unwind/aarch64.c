#include "unwind/arch.h"

#include <glib.h>

/* DWARF's numbers, which are also perf's. */
enum { FP = 29, LR = 30, SP = 31, PC = 32 };

static const uint8_t SAMPLED[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                  11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                  22, 23, 24, 25, 26, 27, 28, FP, LR, SP, PC};

static const uint32_t SVC = 0xd4000001;              /* svc #0 */
static const uint32_t NUMBER_EXIT = 0xd2800ba8;      /* mov x8, #93 */
static const uint32_t NUMBER_SIGRETURN = 0xd2801168; /* mov x8, #139 */

/* The vDSO's trampoline has no table. Its frame is a siginfo_t and then a ucontext_t. */
static Step step_out_of_signal(Frame *frame)
{
    enum { REGISTERS_OFFSET = 128 + 176 + 8 };
    uint64_t saved[G_N_ELEMENTS(SAMPLED)];
    for (size_t i = 0; i < G_N_ELEMENTS(saved); i++)
        if (!frame_read(frame, frame->registers[SP] + REGISTERS_OFFSET + i * FRAME_WORD, &saved[i]))
            return STEP_FAILED;
    for (unsigned i = 0; i < G_N_ELEMENTS(saved); i++)
        frame_set(frame, i, saved[i]);
    frame->interrupted = true;
    return STEP_DONE;
}

/* Whether the return address is in the link register: so it is if the code leaves, or makes its
 * frame record, before it calls anything or loads that register. */
static bool returns_by_link(const uint32_t *code, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word = code[i];
        bool leaves = (word & 0xffbff000) == 0xd61f0000;       /* br, ret, and their signed forms */
        bool makes_record = (word & 0xffc003ff) == 0x910003fd; /* add x29, sp, #n */
        bool branches = (word & 0x7c000000) == 0x14000000 ||   /* b, bl */
                        (word & 0xfefff000) == 0xd63f0000;     /* blr */
        bool loads_link = (word & 0xfe407c00) == 0xa8407800 || /* ldp xn, x30 */
                          (word & 0xfec0001f) == 0xf840001e;   /* ldr x30 */
        if (leaves || makes_record || branches || loads_link)
            return leaves || makes_record;
    }
    return false;
}

static Step step_by_code(Frame *frame)
{
    uint32_t code[64];
    size_t wanted = frame->interrupted ? sizeof code : 2 * sizeof *code;
    if (!frame_knows(frame, SP))
        return STEP_FAILED;
    size_t count = frame_read_code(frame, frame->registers[PC], code, wanted) / sizeof *code;
    if (count >= 2 && code[0] == NUMBER_SIGRETURN && code[1] == SVC)
        return step_out_of_signal(frame);
    if (!frame->interrupted || !returns_by_link(code, count))
        return STEP_FAILED;
    frame_return_to(frame, frame->registers[LR]);
    return STEP_DONE;
}

static bool ends_thread(const uint8_t *bytes, size_t size)
{
    return memmem(bytes, size, &NUMBER_EXIT, sizeof NUMBER_EXIT) &&
           memmem(bytes, size, &SVC, sizeof SVC);
}

const UnwindArch unwind_aarch64 = {
    .sampled = 0x1ffffffff,
    .dwarf_numbers = SAMPLED,
    .sp = SP,
    .fp = FP,
    .pc = PC,
    .address_mask = 0xffffffffffff, /* pointer authentication signs the bits above these */
    .step_by_code = step_by_code,
    .ends_thread = ends_thread,
};
