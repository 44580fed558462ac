/* What a running process shows of its runtime. Each list is empty once the process has gone, and
 * the caller frees it. */
#pragma once
#include <glib.h>
#include <sys/types.h>

GStrv runtime_probe_command(pid_t pid);
GStrv runtime_probe_environment(pid_t pid);
/* The paths of its executable mappings. */
GStrv runtime_probe_mapped_files(pid_t pid);
/* The paths of its first few open files, which include those that a runtime opens as it starts. */
GStrv runtime_probe_open_files(pid_t pid);
