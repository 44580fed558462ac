#include "launch/parts/extra_keys.h"

#include "launch/result.h"

static const char *const REPLACEABLE[] = {"first", "ttfp", NULL};

void extra_keys_add(const cJSON *keys, const char *source, cJSON *result, Warnings *warnings)
{
    for (const cJSON *key = keys->child; key; key = key->next) {
        bool taken = result_is_measured_key(key->string) || json_get(result, key->string);
        bool is_time = cJSON_IsNumber(key) || cJSON_IsNull(key);
        if (!taken || (is_time && g_strv_contains(REPLACEABLE, key->string)))
            json_set(result, key->string, cJSON_Duplicate(key, true));
        else
            warnings_add(warnings,
                         "The %s's key '%s' was left out, as it would overwrite a measured key; "
                         "choose another name.",
                         source, key->string);
    }
}
