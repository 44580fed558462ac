#include "cli/choice.h"

#include "base/suggest.h"

int cli_choose(const char *option, const char *value, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(value, choices[i]) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    g_autofree char *hint = suggest_hint(value, choices);
    error_set_usage(error, "%s: '%s' is not one of %s%s", option, value, list, hint);
    return -1;
}
