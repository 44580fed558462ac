#include "base/number.h"

#include <glib.h>
#include <math.h>

double number_parse(const char *text, const char *unit)
{
    if (!text)
        return NAN;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && (!*end || g_str_equal(end, unit)) && isfinite(number) ? number : NAN;
}
