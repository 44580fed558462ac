/* Where a command's one result goes. */
#pragma once
#include <glib.h>

/* Writes to stdout if `path` is NULL or "-". A plain file is replaced only once the new one is
 * whole. Returns the exit status, after saying what went wrong. */
int cli_write_output(const char *path, const GString *bytes);
