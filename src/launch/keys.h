/* The keys that a launch writes about itself, in the order of the result. docs/result.md defines
 * them, and result.c lists their names. */
#pragma once
#include "launch/launch.h"

/* Its names, kind and unit, with places kept for `ok` and `err`. */
void keys_add_identity(const Launch *launch, cJSON *result);
/* Its totals, how it ended, and its settled spans. */
void keys_add_run(const Launch *launch, cJSON *result);
/* Its settings, command and machine. */
void keys_add_setup(const Launch *launch, cJSON *result);
/* Those of --meta. One that `result` has already is left out, with a warning. */
void keys_add_meta(const Launch *launch, cJSON *result);
/* `ok`, `err`, `self` and `warnings`. `cause` is why it failed, or NULL. */
void keys_add_outcome(const Launch *launch, const char *cause, cJSON *result);
