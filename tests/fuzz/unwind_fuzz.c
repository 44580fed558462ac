/* Walks stacks whose registers, memory, code and unwind rules are all arbitrary. Each stack is
 * walked twice, with and without what earlier walks remember, and the two must agree. */
#include "fuzz.h"

#include "record/symbols/frames/aarch64_edges.h"
#include "record/unwind/unwind.h"

#include <glib.h>
#include <string.h>

enum { CODE = 0x1000, CODE_BYTES = 256, STACK = 0x8000, STACK_WORDS = 64 };
enum { RULES = 8, MOST_SAVED = 3, CHAIN = 8 };
/* The bits of the input's first byte. */
enum { IS_AARCH64 = 1, STUDIES = 2, GENERATES = 4 };

typedef struct {
    const uint8_t *next, *end;
} Input;

typedef struct {
    const UnwindArch *arch;
    uint8_t choices;
    uint8_t code[CODE_BYTES];
    UnwindRule *rules[RULES]; /* each for an equal part of the code */
    /* By a site's id, and whether it was interrupted. */
    UnwindStudy *studies[1 + CODE_BYTES][2];
    UnwindMeasure *measures[1 + CODE_BYTES][2];
} Program;

static uint8_t take(Input *input)
{
    return input->next < input->end ? *input->next++ : 0;
}

/* Mostly an address of code or stack, since any other word ends a walk. */
static uint64_t take_word(Input *input)
{
    uint8_t kind = take(input), value = take(input);
    if (kind < 0xe0)
        return kind % 2 ? STACK + 8U * (value % (STACK_WORDS + 8)) : CODE + (uint64_t)value;
    return (uint64_t)(int8_t)value << (kind & 1 ? 0 : 2 * (kind & 31));
}

static UnwindValue take_value(Input *input)
{
    uint8_t form = take(input), base = take(input), target = take(input), offset = take(input);
    return (UnwindValue){form & 1 ? UNWIND_FROM_REGISTER : UNWIND_FROM_CFA, form & 2, base % 40,
                         target % UNWIND_REGISTERS, form & 4 ? INT32_MIN : 4 * (int8_t)offset};
}

static UnwindRule *take_rule(Input *input)
{
    uint8_t form = take(input);
    if (form & 1)
        return NULL;
    UnwindRule *rule = g_malloc0(sizeof *rule + MOST_SAVED * sizeof(UnwindValue));
    rule->outermost = form & 2;
    rule->signal_frame = form & 4;
    rule->keeps_frame_pointer = form & 8;
    rule->cfa = take_value(input);
    rule->cfa.source = UNWIND_FROM_REGISTER;
    rule->return_address = take_value(input);
    while (rule->saved_count < (size_t)(form >> 4) % (MOST_SAVED + 1))
        rule->saved[rule->saved_count++] = take_value(input);
    return rule;
}

static UnwindSite find(void *context, uint64_t address)
{
    uint64_t offset = address - CODE;
    if (offset >= CODE_BYTES)
        return (UnwindSite){0};
    const Program *program = context;
    const UnwindRule *rule = program->rules[offset / (CODE_BYTES / RULES)];
    return (UnwindSite){.id = offset + 1,
                        .is_entry = offset == 0,
                        .is_generated = program->choices & GENERATES && offset >= CODE_BYTES / 2,
                        .ends_function = rule && (offset + 1) % (CODE_BYTES / RULES) == 0,
                        .rule = rule};
}

static size_t read_code(void *context, uint64_t address, uint8_t *bytes, size_t size)
{
    if (address - CODE >= CODE_BYTES)
        return 0;
    size = MIN(size, CODE + CODE_BYTES - address);
    memcpy(bytes, ((Program *)context)->code + (address - CODE), size);
    return size;
}

static UnwindStudy *study(void *context, const UnwindSite *site, uint64_t address, bool interrupted)
{
    Program *program = context;
    UnwindCode code = {find, read_code, program};
    UnwindStudy **known = &program->studies[site->id][interrupted];
    return *known = *known ?: unwind_study(program->arch, &code, site, address, interrupted);
}

static const UnwindMeasure *measure(void *context, const UnwindSite *site, uint64_t address,
                                    bool interrupted)
{
    Program *program = context;
    UnwindCode code = {.read = read_code, .context = program};
    UnwindMeasure **known = &program->measures[site->id][interrupted];
    return *known = *known ?: unwind_measure(program->arch, &code, address, interrupted);
}

static void try_edges(const Program *program, size_t offset)
{
    const UnwindRule *rule = program->rules[offset / (CODE_BYTES / RULES)];
    if (rule)
        g_free(aarch64_rule_at_edge(rule, (Bytes){program->code, CODE_BYTES}, offset));
}

static void clear_program(Program *program)
{
    for (size_t i = 0; i < RULES; i++)
        g_free(program->rules[i]);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(program->studies); i++) {
        unwind_study_free(program->studies[i / 2][i % 2]);
        unwind_measure_free(program->measures[i / 2][i % 2]);
    }
}

static void walk_twice(Program *program, const PerfSample *sample, UnwindTrail *trail)
{
    static UnwindStack quick, slow;
    const UnwindArch *arch = program->arch;
    UnwindCode code = {find, read_code, program, program->choices & STUDIES ? study : NULL,
                       program->choices & GENERATES ? measure : NULL};
    UnwindTrail *empty = unwind_trail_new();
    unwind_walk(arch, &code, sample, empty, &slow);
    unwind_walk(arch, &code, sample, trail, &quick);
    unwind_trail_free(empty);
    g_assert_cmpint(quick.ending, ==, slow.ending);
    g_assert_cmpmem(quick.sites, quick.count * sizeof *quick.sites, slow.sites,
                    slow.count * sizeof *slow.sites);
    for (size_t i = 1; i < slow.count; i++)
        g_assert_cmpuint(slow.sites[i], !=, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { X86_SP = 7, AARCH64_SP = 31, MOST_WALKS = 16 };
    Input input = {data, data + size};
    uint8_t choices = take(&input);
    bool x86 = !(choices & IS_AARCH64);
    Program program = {x86 ? &unwind_x86_64 : &unwind_aarch64, choices};
    for (size_t i = 0; i < RULES; i++)
        program.rules[i] = take_rule(&input);
    uint64_t words[UNWIND_REGISTERS + CHAIN + STACK_WORDS];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = take_word(&input);
    for (size_t i = 0; i < CODE_BYTES; i++)
        program.code[i] = take(&input);
    unwind_code_ends_thread(program.arch, program.code, CODE_BYTES);
    for (size_t offset = 0; !x86 && offset < CODE_BYTES; offset += 20)
        try_edges(&program, offset);

    UnwindTrail *trail = unwind_trail_new();
    for (int i = 0; i < MOST_WALKS && (i == 0 || input.next < input.end); i++) {
        words[x86 ? X86_SP : AARCH64_SP] = STACK;
        size_t stack_size = sizeof(uint64_t) * STACK_WORDS - take(&input);
        g_autofree uint8_t *stack = g_memdup2(words + UNWIND_REGISTERS + CHAIN, stack_size);
        PerfSample sample = {.user_chain = {words + UNWIND_REGISTERS, CHAIN},
                             .abi = PERF_SAMPLE_REGS_ABI_64,
                             .registers = words,
                             .stack = stack,
                             .stack_size = stack_size};
        walk_twice(&program, &sample, trail);
        size_t changed = take(&input) % G_N_ELEMENTS(words);
        words[changed] = take_word(&input);
    }
    unwind_trail_free(trail);
    clear_program(&program);
    return 0;
}
