#include "compare/basis.h"

#include "compare/verdict.h"
#include "store/facts.h"

#include <math.h>

double basis_cost(Basis basis, const cJSON *result)
{
    double whole_ms = 1000 * json_get_number(result, "cpu_s"), cost = NAN;
    if (basis == BASIS_SETTLED && !facts_is_whole_run(result))
        cost = json_get_number(result, "cpu");
    else if (basis == BASIS_WHOLE_OPS && facts_counts_ops(result))
        cost = whole_ms / json_get_number(result, "ops");
    else if (basis == BASIS_WHOLE_RUN && !json_get_bool(result, "stopped"))
        cost = whole_ms;
    return cost > 0 && isfinite(cost) ? cost : NAN;
}

static unsigned count_costs(Basis basis, const Group *group)
{
    unsigned count = 0;
    for (guint i = 0; i < group->ok->len; i++)
        count += !isnan(basis_cost(basis, group->ok->pdata[i]));
    return count;
}

/* Most launches must have the cost, or those that do are no fair sample. */
static bool suits(Basis basis, const Group *group)
{
    unsigned count = count_costs(basis, group), all = group->ok->len;
    return 2 * count >= all && count >= MIN(all, VERDICT_LEAST_LAUNCHES);
}

Basis basis_choose(const Pair *pair)
{
    for (Basis basis = BASIS_SETTLED; basis <= BASIS_WHOLE_RUN; basis++) {
        if (suits(basis, &pair->sides[SIDE_BASE]) && suits(basis, &pair->sides[SIDE_NEW]))
            return basis;
    }
    return BASIS_SETTLED;
}

const char *basis_unit(Basis basis, const cJSON *result)
{
    return basis == BASIS_WHOLE_RUN ? "launch" : facts_unit(result);
}

const char *basis_graph(Basis basis)
{
    return basis == BASIS_SETTLED ? "settled" : "whole";
}
