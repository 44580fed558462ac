/* What a stored result says of its launch, read alike by the index, the exports and compare. The
 * line may be another tool's, and hold no more than a name and a cost. Pure. */
#pragma once
#include "base/json.h"

/* By `ok`, or for want of that key by having no `err`. */
bool facts_succeeded(const cJSON *result);

bool facts_counts_ops(const cJSON *result);

/* Whether a program with no ops ran to its end. Its `cpu` is then a load, which stays the same
 * however slow a busy program gets, so its cost is all of `cpu_s`. */
bool facts_is_whole_run(const cJSON *result);

/* Whether a line and a result.json are of one launch. Names of folders come again in other runs. */
bool facts_same_launch(const cJSON *line, const cJSON *stored);
