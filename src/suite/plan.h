/* The launches that one run of a suite makes, in their order. */
#pragma once
#include "base/warnings.h"
#include "suite/suite.h"

typedef struct {
    unsigned index, count; /* from 1; both 0 for the whole suite */
} Shard;

typedef struct {
    const SuiteEntry *entry;
    guint entry_index;
    unsigned round; /* from 1 */
} Step;

typedef struct {
    GArray *steps; /* of Step: those still to run */
    Shard shard;
    char *id;              /* the results' `suite`, which a resumed run keeps */
    unsigned done, failed; /* steps of the run that is resumed, and how many of them failed */
} Plan;

/* Round by round, so that drift hits each workload and variant alike. Shards take workloads in
 * turn. With `resume`, leaves out what the latest run of this suite has stored. */
Plan *plan_new(const Suite *suite, Shard shard, bool resume, Warnings *warnings, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Fails on the first launch that is sure to be refused, and names its place. */
bool plan_check(const Plan *plan, GError **error);

/* LABEL-ROLE-VARIANT-ROUND, less the parts that tell nothing. `role` may be NULL. Free it. */
char *plan_label(const Step *step, const char *role);

/* Each report directory that the suite names, once. The caller frees the list, not its texts. */
GPtrArray *plan_list_reports(const Suite *suite);
