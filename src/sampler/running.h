/* Tells a recorder what /proc says of a process, where no record has: it ran before the launch, or
 * the records were lost. */
#pragma once
#include "sampler/recorder.h"

/* Adds the names of its threads, and its mappings, as of `time_ns`. */
void running_describe(Recorder *recorder, pid_t pid, uint64_t time_ns);
