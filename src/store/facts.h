/* What a stored result says of its launch, read alike by the index, the exports and compare. The
 * line may be another tool's, and hold no more than a name and a cost. Pure. */
#pragma once
#include "base/json.h"

/* The name by which launches are grouped: `wl`, or else `label`. NULL if it is no result. */
const char *facts_workload(const cJSON *result);
/* The launch's own name: `label`, or else `wl`. */
const char *facts_label(const cJSON *result);
/* `variant`, or else `kind`, which tells a JIT from a native build outside a suite; or NULL. */
const char *facts_variant(const cJSON *result);
/* The variants that serve as the base where no suite has named one in `base`: NULL-ended, best
 * first. */
extern const char *const FACTS_CUSTOMARY_BASES[];
/* What `cpu` is per: `unit`, or else "op". */
const char *facts_unit(const cJSON *result);

/* By `ok`, or for want of that key by having no `err`. */
bool facts_succeeded(const cJSON *result);

bool facts_counts_ops(const cJSON *result);

/* Whether a program with no ops ran to its end. Its `cpu` is then a load, which stays the same
 * however slow a busy program gets, so its cost is all of `cpu_s`. */
bool facts_is_whole_run(const cJSON *result);

/* Whether its profile shares out CPU. A share of page faults or cache misses is none of the cost.
 */
bool facts_samples_cpu(const cJSON *result);
