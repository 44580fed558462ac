/* Which tiers of JIT code the CPU went to. Pure. */
#pragma once
#include "profile/profile.h"
#include "workload/runtime.h"

typedef struct {
    const Profile *profile;
    const double *weights; /* one for each stack */
    const GRegex *helpers; /* frames that count as part of the JIT code that called them */
} TierInput;

/* The share of each tier, of "unknown" (JIT code with no tier in its name) and of "native". NULL if
 * no name in the profile reveals a tier. */
cJSON *tiers_describe_shares(const TierInput *input);

/* The hottest functions that ran in a lower tier, less those in the set of names `optimised`. */
cJSON *tiers_describe_never_optimised(const TierInput *input, GHashTable *optimised);
