/* The keys that a workload or a driver adds to a result. */
#pragma once
#include "launch/launch.h"

/* Copies `keys` into `result`. One that simmer measures is left out with a warning that names the
 * `source`, except `first` and `ttfp`, which a program may know better. */
void extra_keys_add(const cJSON *keys, const char *source, cJSON *result, Warnings *warnings);
