/* What to sample, and where to look for names. */
#pragma once
#include "record/perf/event.h"
#include "record/runtime/names/jit.h"

typedef struct {
    const PerfEvent *event;     /* NULL: report task events, and take no samples */
    uint64_t frequency, period; /* one of them is 0 */
    bool frame_pointers_only;
    bool reads_python;               /* adds CPython's own frames to its samples */
    bool records_waits;              /* needs an event */
    uint32_t stack_bytes;            /* 0: the default */
    const char *perf_data_path;      /* or NULL */
    const GPtrArray *symbol_folders; /* of paths that hold unstripped binaries */
    JitSet *jit;
    double usual_cpu_s; /* the most that the program has been seen to take; 0 or NaN if not known */
} SamplerConfig;
