/* Looking into a report directory, which may have come from elsewhere: links are never followed. */
#pragma once
#include <glib.h>
#include <stdbool.h>

bool files_is_folder(const char *path);

/* The path of `name` in `folder`, or NULL unless that is a plain file. */
char *files_find(const char *folder, const char *name);

/* The names in `folder`, sorted; none if it cannot be read. */
GPtrArray *files_list(const char *folder);

/* The relative paths of the plain files in and below `folder`, those nearest first. */
GPtrArray *files_list_below(const char *folder);
