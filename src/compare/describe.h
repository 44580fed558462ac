/* A comparison in words and as JSON. Pure. The caller frees what is returned. */
#pragma once
#include "compare/comparison.h"
#include "report/format.h"

/* What `simmer compare --json` prints. */
cJSON *describe_as_json(const Comparison *comparison);

/* One sentence for the whole comparison. */
char *describe_headline(const Comparison *comparison);

/* What a workload's verdict leaves to be said: why it was not compared, how many rounds would
 * decide, or which function changed most. May be empty. */
char *describe_finding(const ComparedWorkload *workload);

/* The verdict, or in its place "failed", "missing" and the like. */
const char *describe_outcome(const ComparedWorkload *workload);

/* A ratio as a change, "+6.1%", and an interval of them, "+5.2% to +7.0%". */
Text describe_change(double ratio);
Text describe_interval(const double ratio_ci[2]);
/* A signed cost: "+438.0 µs". */
Text describe_delta(double ms);
