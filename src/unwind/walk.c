#include "unwind/step.h"
#include "unwind/trail.h"

/* A return address may lie past the end of its function, so the call before it is looked up. */
static UnwindSite find_site(const UnwindCode *code, uint64_t address, bool exact)
{
    return code->find(code->context, exact ? address : address - 1);
}

/* Adds a frame, unless it claims to be a caller but is not in code. */
static inline bool add_frame(const UnwindCode *code, uint64_t address, bool exact,
                             UnwindStack *stack, UnwindSite *site)
{
    *site = find_site(code, address, exact);
    if (stack->count == UNWIND_MAX_FRAMES || (site->id == 0 && stack->count > 0))
        return false;
    /* Nothing called a signal's trampoline: the handler returns to its first instruction. */
    bool trampoline = site->rule && site->rule->signal_frame;
    stack->sites[stack->count] = trampoline ? find_site(code, address, true).id : site->id;
    stack->addresses[stack->count++] = address;
    return site->id != 0;
}

static bool is_outermost(const UnwindSite *site)
{
    return site->is_entry || (site->rule && site->rule->outermost);
}

/* Whether the next record in a chain is that of the frame at `site`. In Go it may instead be that
 * of its caller, if this is one of the few routines that make none: the chain is still sound. */
static bool chain_holds(const UnwindArch *arch, const UnwindSite *site, const UnwindSite *callee)
{
    return !site->rule || step_rule_keeps_record(arch, site->rule) ||
           (callee->rule && callee->rule->keeps_frame_pointer && site->rule->saved_count == 0);
}

/* The index in the kernel's chain of the address that it read from the record at `record`, or 0.
 * The chain holds no frame pointers, so its way there is retraced in the copy. */
static size_t find_in_chain(const Frame *frame, uint64_t first_record, uint64_t record)
{
    const PerfChain *chain = &frame->sample->user_chain;
    uint64_t fp = first_record, address;
    for (size_t i = 1; i < chain->count; i++) {
        if (fp == record)
            return i;
        if (!frame_read(frame, fp + FRAME_WORD, &address) || !frame_read(frame, fp, &fp) ||
            (address ^ chain->addresses[i]) & frame->arch->address_mask)
            break;
    }
    return 0;
}

/* Goes on past the copy, for as long as each frame is known to keep a record. */
static UnwindEnding continue_by_chain(const Frame *frame, uint64_t first_record, UnwindSite site,
                                      UnwindStack *stack)
{
    const UnwindArch *arch = frame->arch;
    const PerfChain *chain = &frame->sample->user_chain;
    if (!frame_knows(frame, arch->fp))
        return UNWIND_PAST_COPY;
    size_t next = find_in_chain(frame, first_record, frame->registers[arch->fp]);
    UnwindSite callee = {0};
    for (; next > 0 && next < chain->count && chain_holds(arch, &site, &callee); next++) {
        callee = site;
        if (!add_frame(frame->code, chain->addresses[next] & arch->address_mask, false, stack,
                       &site))
            break;
        if (is_outermost(&site))
            return UNWIND_WHOLE;
    }
    /* Without a table, a frame pointer that led the kernel nowhere either was most likely none. */
    bool led_somewhere = next > 0 || chain->count > 2;
    return site.rule || led_somewhere ? UNWIND_PAST_COPY : UNWIND_NO_CALLER;
}

static Step step_to_caller(Frame *frame, const UnwindSite *site, UnwindStride *stride)
{
    *stride = (UnwindStride){.sp = frame->registers[frame->arch->sp],
                             .sp_is_exact = frame_knows(frame, frame->arch->sp)};
    if (is_outermost(site))
        return STEP_OUTERMOST;
    if (site->rule)
        return step_by_rule(frame, site->rule, stride);
    Step step = frame->arch->step_by_code(frame);
    return step == STEP_FAILED ? step_by_frame_pointer(frame, stride) : step;
}

static UnwindEnding walk_copy(Frame *frame, UnwindTrail *trail, UnwindStack *stack)
{
    uint64_t first_record = frame->registers[frame->arch->fp];
    TrailSearch search = trail_start_search(trail);
    size_t reused;
    while ((reused = trail_complete(&search, frame, stack)) == 0) {
        UnwindSite site;
        if (!add_frame(frame->code, frame->registers[frame->arch->pc], frame->interrupted, stack,
                       &site))
            return UNWIND_NO_CALLER;
        if (frame->sample->abi != PERF_SAMPLE_REGS_ABI_64)
            return UNWIND_FOREIGN;
        Step step = step_to_caller(frame, &site, &stack->strides[stack->count - 1]);
        if (step == STEP_OUTERMOST)
            break;
        if (step != STEP_DONE)
            return step == STEP_PAST_COPY ? continue_by_chain(frame, first_record, site, stack)
                                          : UNWIND_NO_CALLER;
    }
    trail_update(trail, stack, reused);
    return UNWIND_WHOLE;
}

static UnwindEnding walk_chain(const UnwindArch *arch, const UnwindCode *code,
                               const PerfChain *chain, UnwindStack *stack)
{
    UnwindSite site;
    for (size_t i = 0; i < chain->count; i++) {
        if (!add_frame(code, chain->addresses[i] & arch->address_mask, i == 0, stack, &site))
            break;
        if (is_outermost(&site))
            return UNWIND_WHOLE;
    }
    return UNWIND_CHAIN_ENDED;
}

void unwind_walk(const UnwindArch *arch, const UnwindCode *code, const PerfSample *sample,
                 UnwindTrail *trail, UnwindStack *stack)
{
    stack->count = stack->copy_end = 0;
    if (!sample->registers) {
        stack->ending = walk_chain(arch, code, &sample->user_chain, stack);
        return;
    }
    Frame frame = {.arch = arch, .code = code, .sample = sample, .interrupted = true};
    for (int i = 0, count = __builtin_popcountll(arch->sampled); i < count; i++)
        frame_set(&frame, arch->dwarf_numbers[i], sample->registers[i]);
    frame.stack_start = frame.registers[arch->sp];
    stack->copy_end = frame.stack_start + sample->stack_size;
    stack->ending = walk_copy(&frame, trail, stack);
}
