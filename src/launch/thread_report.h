/* Puts a launch's counters and threads in its result. */
#pragma once
#include "launch/launch.h"

/* Adds `counters`, `launch_counters`, `threads` and `single_threads`. */
void thread_report_describe(const Launch *launch, cJSON *result);
