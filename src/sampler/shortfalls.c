#include "sampler/shortfalls.h"

#include <inttypes.h>

static const double NOTABLE_TRUNCATED_SHARE = 0.05;

static const char *explain_truncation(const Recorder *recorder)
{
    static const char *const EXPLANATIONS[UNWIND_ENDINGS] = {
        [UNWIND_PAST_COPY] = "their callers lie outside the copy of the stack, as in deep "
                             "recursion, past a large unused buffer "
                             "or on a signal handler's own stack; try '--call-graph dwarf,65528', "
                             "or build with -fno-omit-frame-pointer and raise "
                             "kernel.perf_event_max_stack",
        [UNWIND_NO_CALLER] = "they pass through code with neither unwind tables nor frame "
                             "pointers; build it with -fasynchronous-unwind-tables or "
                             "-fno-omit-frame-pointer",
        [UNWIND_CHAIN_ENDED] =
            "their chain of frame pointers ends early; build the program and its "
            "libraries with -fno-omit-frame-pointer, or on x86-64 and AArch64 "
            "use '--call-graph dwarf'",
        [UNWIND_FOREIGN] = "simmer does not unwind 32-bit programs; build with "
                           "-fno-omit-frame-pointer and use -g",
    };
    UnwindEnding commonest = UNWIND_WHOLE + 1;
    for (UnwindEnding ending = commonest; ending < UNWIND_ENDINGS; ending++)
        if (recorder->samples_by_ending[ending] > recorder->samples_by_ending[commonest])
            commonest = ending;
    if (2 * recorder->samples_at_gaps > recorder->samples_by_ending[commonest])
        return "the kernel stopped copying their stacks at a page that the program had never "
               "touched, until simmer saw that and had it mapped; measure for longer, or build "
               "with -fno-omit-frame-pointer";
    return EXPLANATIONS[commonest];
}

void shortfalls_warn(const Shortfalls *shortfalls, const Recorder *recorder, Warnings *warnings)
{
    if (shortfalls->lost_samples > 0)
        warnings_add(warnings,
                     "%" PRIu64 " of %" PRIu64 " samples were lost because simmer could not empty "
                     "the kernel's rings in time; sample less often (-F, -c), copy less stack "
                     "('--call-graph dwarf,8192'), or raise 'ulimit -l'.",
                     shortfalls->lost_samples, shortfalls->lost_samples + recorder->samples);
    if (shortfalls->lost_task_records > 0)
        warnings_add(warnings,
                     "%" PRIu64 " records of new tasks and mappings were lost because simmer could "
                     "not empty the kernel's rings in time, so some threads and frames may be "
                     "unknown; leave simmer a free CPU, or raise 'ulimit -l'.",
                     shortfalls->lost_task_records);
    if (recorder->throttles > 0)
        warnings_add(warnings,
                     "The kernel throttled sampling %" PRIu64 " times, so samples are missing; "
                     "sample less often (-F, -c), or raise kernel.perf_event_max_sample_rate.",
                     recorder->throttles);
    if (recorder->samples_past_limit > 0)
        warnings_add(warnings,
                     "The launch has too many distinct stacks to keep, so %" PRIu64 " samples have "
                     "only their innermost frame, under [truncated]; sample less often (-F, -c), "
                     "or shorten the launch.",
                     recorder->samples_past_limit);
    else if (shortfalls->truncated_share >= NOTABLE_TRUNCATED_SHARE)
        warnings_add(warnings, "%.0f%% of the samples are under [truncated]: %s.",
                     100 * shortfalls->truncated_share, explain_truncation(recorder));
}
