/* Options whose value is one of a few words. */
#pragma once
#include "base/error.h"

/* The place of `value` among the NULL-ended `choices` of `option`, or -1 with a usage error. */
int cli_choose(const char *option, const char *value, const char *const *choices, GError **error);
