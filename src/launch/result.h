/* The keys of a launch's result. */
#pragma once
#include "base/json.h"

/* Whether simmer itself writes this key, so that --meta or a driver may not. */
bool result_is_measured_key(const char *key);

/* The result as stdout gets it: one line, without the long lists. The caller frees it. */
char *result_to_short_line(const cJSON *result);
