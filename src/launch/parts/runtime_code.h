/* What a launch's profile says of its JIT code: which tiers ran, and whether it has names. */
#pragma once
#include "launch/launch.h"

/* Adds `tiers`, `tiers_of` and `never_optimised`. `runtimes` (of Runtime) are those that ran. */
void runtime_code_describe_tiers(const Launch *launch, const GPtrArray *runtimes, cJSON *result);

/* Warns if much JIT code has no name. `switched` are the runtimes whose switches were set. */
void runtime_code_warn_unnamed(const Launch *launch, const GPtrArray *runtimes,
                               const GPtrArray *switched);
