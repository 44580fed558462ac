/* The input is an x86-64 program that is mapped, and that also has a copy of itself as generated
 * code. Its stack is unwound as a sample's and as a blocked thread's, searched for a system call,
 * and named with lines. */
#include "base/each.h"
#include "fuzz.h"
#include "pretend.h"
#include "record/sampler/glimpses/search.h"
#include "record/symbols/module_files.h"
#include "record/symbols/module_inlined.h"
#include "record/symbols/module_names.h"

enum { GENERATES = 1, MOVES = 2, SP_AMONG_SAMPLED = 7, PC_AMONG_SAMPLED = 8 };

static void map_memory(Recorder *recorder, Process *process, uint64_t start)
{
    PerfRecord record = {PERF_RECORD_MMAP2, .pid = PRETEND_PID, .tid = PRETEND_PID, "//anon",
                         .mapping = {start, PRETEND_MOST_BYTES}};
    process_map(process, &recorder->code, &record);
}

static void unwind_every_way(Recorder *recorder, Process *process, PretendSample *sample)
{
    sample->registers[SP_AMONG_SAMPLED] = PRETEND_STACK;
    PerfRecord record = pretend_make_record(sample, 1);
    StackCopy copy = {PRETEND_STACK, record.sample.stack, record.sample.stack_size};
    UnwindTrail *trail = unwind_trail_new();
    process_unwind(process, &recorder->code, recorder->arch, &record, trail, &recorder->walk);
    unwind_trail_free(trail);
    search_for_system_call(recorder, process, copy, &record);
    resting_stack_walk(&recorder->rest, process, &recorder->code, copy,
                       sample->registers[PC_AMONG_SAMPLED], &record, &recorder->walk);
    call_sites_learn(call_site_cache_find(&recorder->rest.call_sites, process), &recorder->walk);
    search_for_system_call(recorder, process, copy, &record);
}

static void name_sites(Module *module, const Sites *sites)
{
    EACH (const Site, site, sites->all)
        if (site->kind == SITE_FILE)
            module_expect(module, site->offset);
    EACH (const Site, site, sites->all) {
        if (site->kind != SITE_FILE)
            continue;
        CodeName name;
        module_name_inlined(module, site->offset, &name);
        for (size_t i = 0; i <= name.inlined_count; i++)
            g_free(g_strdup(name.lines[i].file ? name.lines[i].file->path : NULL));
        module_name_callee(module, site->offset);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const PerfEvent event = {"cpu-clock"};
    ElfFile *file = elf_file_from_memory(g_memdup2(data, size), size, "/nonexistent/program");
    if (!file)
        return 0;
    pretend_begin(data, size);
    PretendSample sample = pretend_take_sample(data, size);
    Module *module = module_new(file->path, file, (DebugPlaces){.root = "/nonexistent"});
    JitSet *jit = jit_set_new(NULL);
    Recorder *recorder =
        recorder_new(&(SamplerConfig){.event = &event, .jit = jit}, &unwind_x86_64);
    Process *process = process_new(PRETEND_PID, 1);
    regions_add(process->regions,
                (Region){PRETEND_BASE, PRETEND_BASE + PRETEND_MOST_BYTES,
                         .file = sites_intern_file(&recorder->code.sites, module)});
    pretend_run_on(&sample);
    if (sample.choices & GENERATES)
        map_memory(recorder, process, PRETEND_COPY);
    if (sample.choices & MOVES)
        map_memory(recorder, process, PRETEND_BASE);
    unwind_every_way(recorder, process, &sample);
    name_sites(module, &recorder->code.sites);
    process_free(process);
    recorder_free(recorder);
    jit_set_free(jit);
    module_free(module);
    pretend_end();
    return 0;
}
