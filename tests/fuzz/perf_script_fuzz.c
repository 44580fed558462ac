/* The text of `perf script`. */
#include "fuzz.h"
#include "stacks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    PerfNaming naming = {.tid = size & 1, .addresses = size & 2, true, true, true};
    check_stacks(data, size,
                 &(InputOptions){INPUT_PERF_SCRIPT, {naming, size & 4 ? "cycles" : NULL}});
    return 0;
}
