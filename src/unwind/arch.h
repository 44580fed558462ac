/* What the walk needs to know of an architecture, and what it offers one. */
#pragma once
#include "unwind/unwind.h"

#include <string.h>

/* One frame of a walk. Registers go by their DWARF numbers. */
typedef struct {
    const UnwindArch *arch;
    const UnwindCode *code;
    const PerfSample *sample;
    uint64_t stack_start; /* the address that the copy was taken from */
    bool interrupted;     /* the frame was stopped anywhere, not in a call */
    uint64_t known;       /* a bit for each register that has a value */
    uint64_t registers[UNWIND_REGISTERS];
} Frame;

typedef enum {
    STEP_DONE,      /* the frame is now its caller */
    STEP_OUTERMOST, /* it has no caller */
    STEP_PAST_COPY, /* the way lies through memory that was not copied */
    STEP_FAILED,
} Step;

struct UnwindArch {
    uint64_t sampled;             /* a bit for each of perf's register numbers */
    const uint8_t *dwarf_numbers; /* of the sampled registers, in their order */
    uint8_t sp, fp, pc;
    uint64_t address_mask; /* clears what a return address holds besides the address */

    /* A frame record is the caller's frame pointer and then the return address. Whether it is
     * always the top of its frame, so that it gives the caller's stack pointer too. */
    bool record_tops_frame;
    /* For code that no table covers: steps by what its instructions show, where the frame pointer
     * would mislead. STEP_FAILED leaves the frame as it was, for the frame pointer to be used. */
    Step (*step_by_code)(Frame *frame);
    bool (*ends_thread)(const uint8_t *bytes, size_t size);
};

enum { FRAME_WORD = 8, FRAME_RECORD = 2 * FRAME_WORD };

static inline uint64_t frame_bit(unsigned number)
{
    return (uint64_t)1 << number;
}

static inline bool frame_knows(const Frame *frame, unsigned number)
{
    return number < UNWIND_REGISTERS && frame->known & frame_bit(number);
}

static inline void frame_set(Frame *frame, unsigned number, uint64_t value)
{
    frame->registers[number] = value;
    frame->known |= frame_bit(number);
}

/* Reads a word of the stack copy. */
static inline bool frame_read(const Frame *frame, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - frame->stack_start;
    if (offset >= frame->sample->stack_size || frame->sample->stack_size - offset < FRAME_WORD)
        return false;
    memcpy(word, frame->sample->stack + offset, FRAME_WORD);
    return true;
}

static inline size_t frame_read_code(const Frame *frame, uint64_t address, void *bytes, size_t size)
{
    return frame->code->read(frame->code->context, address, bytes, size);
}

/* Moves to a caller of which no register is known but the frame pointer, which is kept. */
static inline void frame_return_to(Frame *frame, uint64_t address)
{
    frame->known &= frame_bit(frame->arch->fp);
    frame_set(frame, frame->arch->pc, address & frame->arch->address_mask);
    frame->interrupted = false;
}
