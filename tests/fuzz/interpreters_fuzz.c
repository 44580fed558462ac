/* The input is the file and the memory of an interpreter. It is read as CPython, for its frames and
 * line tables, and as LuaJIT, for its traces. */
#include "base/clock.h"
#include "base/each.h"
#include "fuzz.h"
#include "pretend.h"
#include "record/runtime/cpython/cpython.h"
#include "record/runtime/luajit/traces.h"
#include "record/symbols/module_files.h"

enum { NAMED_3_10 = 1, IS_LATE = 2, IS_AT_REST = 4, R14 = 15, SAMPLES = 3 };

static void weave(Cpython *python, CpythonThread *thread, const PretendSample *sample)
{
    PerfRecord record =
        pretend_make_record(sample, clock_now_ns() - (sample->choices & IS_LATE ? 1000000 : 0));
    record.sample.is_at_rest = sample->choices & IS_AT_REST;
    const GArray *woven =
        cpython_add_frames(python, thread, &record, pretend_make_walk(sample), PRETEND_REGISTERS);
    if (!woven)
        return;
    EACH (const WovenFrame, frame, woven)
        g_assert(frame->kind != WOVEN_PYTHON ||
                 g_utf8_validate(frame->place->frame.name, -1, NULL));
}

static void read_python(ElfFile *file, const PretendSample *sample)
{
    /* Before 3.11, only the file's name gives the version. */
    Module *module = module_new(sample->choices & NAMED_3_10 ? "/python3.10" : "/python3.9", file,
                                (DebugPlaces){.root = "/nonexistent"});
    CpythonSet *set = cpython_set_new();
    Cpython *python = cpython_find(set, module, &(PerfMapping){PRETEND_BASE, PRETEND_MOST_BYTES});
    CpythonThread thread = {0};
    for (int i = 0; python && i < SAMPLES; i++) {
        weave(python, &thread, sample);
        pretend_run_on(sample);
    }
    cpython_thread_clear(&thread);
    g_clear_pointer(&python, cpython_free);
    cpython_set_free(set);
    module_free(module);
}

static void read_lua(const PretendSample *sample)
{
    JitStore *store = jit_store_new(1 << 20);
    JitReader *reader = luajit_reader_new();
    reader->names = jit_table_new(store);
    for (int i = 0; i < SAMPLES; i++) {
        luajit_reader_expect(reader, PRETEND_PID, sample->registers[R14 - i / 2]);
        for (size_t k = 0; k < PRETEND_FRAMES; k++)
            reader->visit(reader, sample->frames[k].address, clock_now_ns());
        pretend_run_on(sample);
    }
    jit_table_free(reader->names);
    jit_store_free(store);
    reader->free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pretend_begin(data, size);
    PretendSample sample = pretend_take_sample(data, size);
    ElfFile *file = elf_file_from_memory(g_memdup2(data, size), size, "/nonexistent/python");
    if (file)
        read_python(file, &sample);
    else
        read_lua(&sample);
    pretend_end();
    return 0;
}
