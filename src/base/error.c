#include "base/error.h"

#include <errno.h>

GQuark simmer_error_quark(void)
{
    return g_quark_from_static_string("simmer");
}

bool error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(SIMMER_ERROR, SIMMER_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool error_set_usage(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(SIMMER_ERROR, SIMMER_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

bool error_set_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", what, g_strerror(number));
    errno = number;
    return false;
}
