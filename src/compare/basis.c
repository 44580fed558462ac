#include "compare/basis.h"

#include "compare/verdict.h"

#include <math.h>

static bool counts_ops(const cJSON *result)
{
    return g_strcmp0(json_get_text(result, "unit"), "s") != 0;
}

/* With no ops, `cpu` is the load. A busy program that runs to its end has the same load however
 * slow it is, so its work is the whole run. One that was stopped has no whole run. */
static bool is_whole_run(const cJSON *result)
{
    return !counts_ops(result) && !json_get_bool(result, "stopped") &&
           !isnan(json_get_number(result, "cpu_s"));
}

double basis_cost(Basis basis, const cJSON *result)
{
    double whole_ms = 1000 * json_get_number(result, "cpu_s"), cost = NAN;
    if (basis == BASIS_SETTLED && !is_whole_run(result))
        cost = json_get_number(result, "cpu");
    else if (basis == BASIS_WHOLE_OPS && counts_ops(result))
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
    return basis == BASIS_WHOLE_RUN ? "launch" : json_get_text(result, "unit") ?: "op";
}

const char *basis_graph(Basis basis)
{
    return basis == BASIS_SETTLED ? "settled" : "whole";
}
