/* The input is both libjvm.so and the memory of a JVM: the tables that describe its structures, its
 * code cache, its methods, and the instructions that give a frame's shape. */
#include "base/each.h"
#include "fuzz.h"
#include "pretend.h"
#include "record/runtime/hotspot/hotspot.h"
#include "record/runtime/hotspot/methods.h"

static void read_sample(JitReader *reader, const PretendSample *given, uint64_t time_ns)
{
    PerfRecord record = pretend_make_record(given, time_ns);
    JitSample sample = {&record, PRETEND_REGISTERS, pretend_make_walk(given), "C1 CompilerThre"};
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (size_t i = 0; i < sample.walk->count; i++) {
        uint64_t address = sample.walk->addresses[i] - (i > 0);
        reader->visit(reader, address, time_ns);
        reader->list_methods(reader, &sample, i, address, frames);
    }
    EACH_POINTER (const RuntimeFrame, frame, frames)
        g_assert(*frame->frame.name);
    reader->charge(reader, &sample);
    reader->follow(reader, true);
}

static void read_jvm(JitReader *reader, const PretendSample *sample)
{
    JitStore *store = jit_store_new(1 << 20);
    reader->names = jit_table_new(store);
    reader->history = jit_history_new();
    hotspot_has_exact_scopes(reader);
    read_sample(reader, sample, 1);
    pretend_run_on(sample);
    read_sample(reader, sample, 2 * HOTSPOT_CHECK_NS);
    jit_history_free(reader->history);
    jit_table_free(reader->names);
    jit_store_free(store);
    reader->free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pretend_begin(data, size);
    pretend.maps = "10000-18000 r-xp 00000000 00:01 1 /libjvm.so\n";
    PretendSample sample = pretend_take_sample(data, size);
    g_autoptr(GError) error = NULL;
    JitReader *reader = hotspot_open(PRETEND_PID, sample.choices & 1, &error);
    g_assert(!reader != !error);
    if (reader)
        read_jvm(reader, &sample);
    pretend_end();
    return 0;
}
