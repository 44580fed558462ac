#include "base/warnings.h"

Warnings *warnings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void warnings_add(Warnings *warnings, const char *format, ...)
{
    if (!warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *sentence = g_utf8_make_valid(bytes, -1);
    if (!g_ptr_array_find_with_equal_func(warnings, sentence, g_str_equal, NULL))
        g_ptr_array_add(warnings, g_steal_pointer(&sentence));
}
