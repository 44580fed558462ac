#include "compare/describe.h"

#include <math.h>

static const char *const STATUS_NAMES[] = {"compared",     "failed",      "missing",
                                           "incomparable", "base failed", "added"};

const char *describe_outcome(const ComparedWorkload *workload)
{
    return workload->status == STATUS_COMPARED ? verdict_name(workload->judgement.verdict)
                                               : STATUS_NAMES[workload->status];
}

Text describe_change(double ratio)
{
    Text text = {FORMAT_UNKNOWN};
    if (isfinite(ratio))
        g_snprintf(text.text, sizeof text.text, "%+.1f%%", round(1000 * (ratio - 1)) / 10 + 0.0);
    return text;
}

Text describe_interval(const double ratio_ci[2])
{
    Text text = {FORMAT_UNKNOWN};
    if (isfinite(ratio_ci[1]))
        g_snprintf(text.text, sizeof text.text, "%s to %s", describe_change(ratio_ci[0]).text,
                   describe_change(ratio_ci[1]).text);
    return text;
}

Text describe_delta(double ms)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s%s", ms < 0 ? "-" : "+", format_cost(fabs(ms)).text);
    return text;
}

/* The function that did most to bring the verdict about, or NULL. */
static const FunctionChange *find_cause(const ComparedWorkload *workload)
{
    const GArray *functions = workload->functions;
    Verdict verdict = workload->judgement.verdict;
    if (functions->len == 0 || (verdict != VERDICT_REGRESSED && verdict != VERDICT_IMPROVED))
        return NULL;
    return &g_array_index(functions, FunctionChange,
                          verdict == VERDICT_REGRESSED ? 0 : functions->len - 1);
}

char *describe_finding(const ComparedWorkload *workload)
{
    enum { LONGEST_NAME = 80 };
    const Judgement *judgement = &workload->judgement;
    if (workload->problem)
        return g_strdup(workload->problem);
    if (judgement->verdict == VERDICT_INCONCLUSIVE && isnan(judgement->ratio_ci[0]))
        return g_strdup_printf("one launch cannot show the noise; try %.0f rounds",
                               judgement->rounds_needed);
    if (judgement->rounds_needed == VERDICT_MOST_ROUNDS)
        return g_strdup_printf("%d rounds might not decide; cut the noise or move --threshold",
                               VERDICT_MOST_ROUNDS);
    if (judgement->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup_printf("about %.0f rounds would decide", judgement->rounds_needed);
    const FunctionChange *cause = find_cause(workload);
    if (!cause)
        return g_strdup("");
    g_autofree char *name = format_shortened(cause->name, LONGEST_NAME);
    return g_strdup_printf("%s %s/%s", name, describe_delta(function_delta_ms(cause)).text,
                           workload->unit);
}

char *describe_headline(const Comparison *comparison)
{
    unsigned alike = 0, all = 0;
    for (guint i = 0; i < comparison->workloads->len; i++) {
        const ComparedWorkload *workload = comparison_workload(comparison, i);
        all += compared_workload_counts(workload);
        alike += compared_workload_counts(workload) &&
                 workload->judgement.verdict == comparison->verdict;
    }
    g_autofree char *which =
        g_strdup_printf("%u of %u workload%s", alike, all, all == 1 ? "" : "s");
    const ComparedWorkload *worst = comparison_workload(comparison, 0);
    g_autofree char *finding = describe_finding(worst);
    g_autoptr(GString) detail = g_string_new(alike > 1 ? ", led by " : ": ");
    g_string_append(detail, worst->title);
    if (worst->status == STATUS_COMPARED)
        g_string_append_printf(detail, " %s", describe_change(worst->judgement.ratio).text);
    if (*finding)
        g_string_append_printf(detail, " (%s)", finding);
    switch (comparison->verdict) {
    case VERDICT_REGRESSED:
        return g_strdup_printf("%s regressed%s.", which, detail->str);
    case VERDICT_INCONCLUSIVE:
        return g_strdup_printf("Inconclusive for %s%s.", which, detail->str);
    case VERDICT_IMPROVED:
        return g_strdup_printf("No regression, and %s improved%s.", which, detail->str);
    default:
        return g_strdup_printf("No regression: %s unchanged at a threshold of %g%%.", which,
                               comparison->threshold);
    }
}

static cJSON *describe_side(const ComparedWorkload *workload, Side side)
{
    const Group *group = &workload->pair->sides[side];
    const GArray *costs = workload->costs[side];
    cJSON *object = cJSON_CreateObject();
    json_set_text(object, "variant", group->variant);
    json_set_figure(object, "cpu",
                    side == SIDE_BASE ? workload->judgement.base : workload->judgement.new);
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
    for (guint i = 0; i < functions->len; i++) {
        const FunctionChange *change = &g_array_index(functions, FunctionChange, i);
        cJSON *object = cJSON_CreateObject();
        json_set_text(object, "name", change->name);
        json_set_figure(object, "delta_ms", function_delta_ms(change));
        json_set_figure(object, "base_ms", change->ms[SIDE_BASE]);
        json_set_figure(object, "new_ms", change->ms[SIDE_NEW]);
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

static cJSON *describe_workload(const ComparedWorkload *workload, guint index)
{
    const Judgement *judgement = &workload->judgement;
    cJSON *object = cJSON_CreateObject();
    json_set_text(object, "wl", workload->pair->wl);
    json_set_text(object, "variant", workload->pair->variant);
    json_set_text(object, "verdict", verdict_name(judgement->verdict));
    json_set_text(object, "status", STATUS_NAMES[workload->status]);
    json_set_text(object, "problem", workload->problem);
    json_set_figure(object, "ratio", judgement->ratio);
    bool has_interval = isfinite(judgement->ratio_ci[1]);
    cJSON *interval =
        json_set(object, "ratio_ci", has_interval ? cJSON_CreateArray() : cJSON_CreateNull());
    for (int end = 0; has_interval && end < 2; end++)
        cJSON_AddItemToArray(interval, json_new_figure(judgement->ratio_ci[end]));
    json_set_number(object, "rounds_needed", judgement->rounds_needed, 0);
    json_set_text(object, "basis", workload->problem ? NULL : basis_graph(workload->basis));
    json_set_text(object, "unit", workload->unit);
    json_set_bool(object, "paired", workload->paired);
    json_set(object, "base", describe_side(workload, SIDE_BASE));
    json_set(object, "new", describe_side(workload, SIDE_NEW));
    g_autofree char *anchor = g_strdup_printf("w%u", index + 1);
    json_set_text(object, "anchor", anchor);
    json_set(object, "functions", describe_functions(workload->functions));
    return object;
}

cJSON *describe_as_json(const Comparison *comparison)
{
    g_autofree char *headline = describe_headline(comparison);
    cJSON *object = cJSON_CreateObject();
    json_set_number(object, "schema", 1, 0);
    json_set_text(object, "verdict", verdict_name(comparison->verdict));
    json_set_text(object, "headline", headline);
    json_set_figure(object, "threshold", comparison->threshold);
    json_set_text(object, "base", comparison->names[SIDE_BASE]);
    json_set_text(object, "new", comparison->names[SIDE_NEW]);
    json_set_number(object, "launches", cJSON_GetArraySize(comparison->sources[SIDE_NEW].results),
                    0);
    cJSON *workloads = json_set(object, "workloads", cJSON_CreateArray());
    for (guint i = 0; i < comparison->workloads->len; i++)
        cJSON_AddItemToArray(workloads, describe_workload(comparison_workload(comparison, i), i));
    cJSON *warnings = json_set(object, "warnings", cJSON_CreateArray());
    for (guint i = 0; i < comparison->warnings->len; i++)
        cJSON_AddItemToArray(warnings, json_new_text(comparison->warnings->pdata[i]));
    return object;
}
