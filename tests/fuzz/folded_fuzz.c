/* Format detection and folded stacks. */
#include "fuzz.h"
#include "stacks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_stacks(data, size, &(InputOptions){.reverse = size & 1, .chart = size & 2});
    return 0;
}
