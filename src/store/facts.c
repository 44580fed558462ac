#include "store/facts.h"

#include <math.h>
#include <string.h>

const char *const FACTS_CUSTOMARY_BASES[] = {"ncpu", "base", "native", "nship", NULL};

const char *facts_workload(const cJSON *result)
{
    return json_get_text(result, "wl") ?: json_get_text(result, "label");
}

const char *facts_label(const cJSON *result)
{
    return json_get_text(result, "label") ?: json_get_text(result, "wl");
}

const char *facts_variant(const cJSON *result)
{
    return json_get_text(result, "variant") ?: json_get_text(result, "kind");
}

const char *facts_unit(const cJSON *result)
{
    return json_get_text(result, "unit") ?: "op";
}

bool facts_succeeded(const cJSON *result)
{
    return json_get(result, "ok") ? json_get_bool(result, "ok") : !json_get_text(result, "err");
}

bool facts_counts_ops(const cJSON *result)
{
    return g_strcmp0(json_get_text(result, "unit"), "s") != 0;
}

bool facts_is_whole_run(const cJSON *result)
{
    bool left_running = cJSON_IsNull(json_get(result, "exit"));
    return !facts_counts_ops(result) && cJSON_IsFalse(json_get(result, "stopped")) &&
           !left_running && isfinite(json_get_number(result, "cpu_s"));
}

bool facts_samples_cpu(const cJSON *result)
{
    const cJSON *profile = json_get(result, "profile");
    const char *event = json_get_text(profile, "event");
    return !cJSON_IsFalse(json_get(profile, "clock")) || (event && strstr(event, "cycles"));
}
