/* Errors as values. A message names the cause and, where there is one, the remedy. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define SIMMER_ERROR (simmer_error_quark())
GQuark simmer_error_quark(void);

typedef enum {
    SIMMER_ERROR_FAILED, /* bad input, or something went wrong: exit status 1 */
    SIMMER_ERROR_USAGE,  /* the command line is wrong: exit status 2 */
} SimmerError;

/* Each sets `error` and returns false, for `return error_set(...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_set_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds ": " and the text of errno. */
bool error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
