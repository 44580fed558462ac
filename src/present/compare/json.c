/* A comparison as JSON, with the keys that docs/compare.md lists. The index reads it back, in
 * present/report/index/comparison.c. */
#include "present/compare/forms.h"

#include "present/compare/describe.h"
#include "present/compare/waits.h"

#include <math.h>

static cJSON *describe_side(const ComparedWorkload *workload, Side side)
{
    const Group *group = workload->pair->sides[side];
    const GArray *costs = workload->measures[METRIC_CPU].figures[side];
    cJSON *object = cJSON_CreateObject();
    json_set_text(object, "variant", group->variant);
    for (Metric metric = 0; metric < METRICS; metric++) {
        const Judgement *judgement = &workload->measures[metric].judgement;
        json_set_figure(object, METRIC_NAMES[metric],
                        side == SIDE_BASE ? judgement->base : judgement->new);
    }
    json_set_number(object, "launches", group->ok->len + group->failed, 0);
    json_set_number(object, "failed", group->failed, 0);
    cJSON *list = json_set(object, "costs", cJSON_CreateArray());
    for (guint i = 0; i < costs->len; i++)
        cJSON_AddItemToArray(list, json_new_figure(g_array_index(costs, double, i)));
    return object;
}

static cJSON *describe_functions(const GArray *functions)
{
    cJSON *list = cJSON_CreateArray();
    EACH (const FunctionChange, change, functions) {
        cJSON *object = cJSON_CreateObject();
        json_set_text(object, "name", change->name);
        json_set_figure(object, "delta_ms", function_delta_ms(change));
        json_set_figure(object, "base_ms", change->ms[SIDE_BASE]);
        json_set_figure(object, "new_ms", change->ms[SIDE_NEW]);
        json_set_bool(object, "sure", change->is_sure);
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

/* Sets PREFIXratio and PREFIXratio_ci. */
static void set_ratio(cJSON *object, const char *prefix, const Judgement *judgement)
{
    g_autofree char *key = g_strconcat(prefix, "ratio", NULL);
    g_autofree char *interval_key = g_strconcat(key, "_ci", NULL);
    json_set_figure(object, key, judgement->ratio);
    bool has_interval = isfinite(judgement->ratio_ci[1]);
    cJSON *interval =
        json_set(object, interval_key, has_interval ? cJSON_CreateArray() : cJSON_CreateNull());
    for (int end = 0; has_interval && end < 2; end++)
        cJSON_AddItemToArray(interval, json_new_figure(judgement->ratio_ci[end]));
}

static cJSON *describe_workload(const ComparedWorkload *workload)
{
    const Measure *lead = compared_workload_lead(workload);
    const Judgement *judgement = &lead->judgement;
    bool is_judged = !isnan(judgement->ratio);
    cJSON *object = cJSON_CreateObject();
    json_set_text(object, "wl", workload->pair->wl);
    json_set_text(object, "variant", workload->pair->variant);
    if (workload->pair->arch)
        json_set_text(object, "arch", workload->pair->arch);
    json_set_text(object, "verdict", verdict_name(workload->verdict));
    json_set_text(object, "status", describe_status(workload->status));
    json_set_text(object, "problem", workload->problem);
    set_ratio(object, "", judgement);
    for (Metric metric = 0; metric < METRICS; metric++) {
        g_autofree char *prefix = g_strconcat(METRIC_NAMES[metric], "_", NULL);
        set_ratio(object, prefix, &workload->measures[metric].judgement);
    }
    json_set_number(object, "rounds_needed", judgement->rounds_needed, 0);
    json_set_text(object, "basis", is_judged ? basis_graph(lead->basis) : NULL);
    json_set_text(object, "unit", lead->unit);
    json_set_bool(object, "paired", is_judged && lead->paired);
    json_set_bool(object, "together", lead->together);
    json_set(object, "base", describe_side(workload, SIDE_BASE));
    json_set(object, "new", describe_side(workload, SIDE_NEW));
    json_set_text(object, "anchor", workload->anchor);
    json_set(object, "functions", describe_functions(workload->functions));
    g_autoptr(GArray) waits = waits_rank(workload);
    json_set(object, "waits", describe_functions(waits));
    return object;
}

char *comparison_as_json(const Comparison *comparison)
{
    g_autofree char *headline = describe_headline(comparison);
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_set_number(object, "schema", 1, 0);
    json_set_text(object, "verdict", verdict_name(comparison->verdict));
    json_set_text(object, "headline", headline);
    json_set_figure(object, "threshold", comparison->rules.threshold);
    json_set_text(object, "metric", METRIC_NAMES[comparison->rules.metric]);
    json_set_bool(object, "other_metric_rose", describe_has_warning(comparison));
    json_set_text(object, "base", comparison->names[SIDE_BASE]);
    json_set_text(object, "new", comparison->names[SIDE_NEW]);
    json_set_number(object, "launches", comparison->sources[SIDE_NEW].stored, 0);
    cJSON *workloads = json_set(object, "workloads", cJSON_CreateArray());
    EACH (const ComparedWorkload, workload, comparison->workloads)
        cJSON_AddItemToArray(workloads, describe_workload(workload));
    json_set(object, "warnings",
             json_new_texts((char **)comparison->warnings->pdata, comparison->warnings->len));
    return json_to_line(object);
}
