/* Roles on several hosts, or all on this one, measured together over one settled span. */
#pragma once
#include "remote/remote.h"

typedef struct {
    const char *name;
    const LaunchOptions *options; /* with the role's own --label, and --pair-as=LABEL:ROLE */
} ScenarioRole;

/* Starts the roles in order, each once the one before is ready, and stores a result for each as
 * remote_launch() does. Returns an array of them, in the same order; they also have `role`, and a
 * `scenario` that is the same for all. Signals, `watcher` and `error` are as in remote_launch(). */
cJSON *scenario_run(const ScenarioRole *roles, size_t count, const RemoteWatcher *watcher,
                    GError **error);
