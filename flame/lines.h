/* Reads text of any size line by line, and keeps count of the lines that its reader rejects.
 * Hides gzip, a byte-order mark, and whether lines end in LF, CRLF or CR. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

enum { FLAME_LONGEST_LINE = 64 << 20 };

typedef struct {
    char *text; /* NUL-ended, and the reader's to change until it asks for the next */
    size_t length;
    size_t number; /* from 1 */
} FlameLine;

typedef struct FlameLines FlameLines;

/* A NULL `path`, or "-", is stdin. */
FlameLines *flame_lines_open(const char *path, GError **error);
/* Reads a file from the byte at `offset`, which starts line 1. */
FlameLines *flame_lines_open_at(const char *path, off_t offset, GError **error);
/* Reads a copy of `bytes`, which messages call `origin`. */
FlameLines *flame_lines_new(const char *bytes, size_t length, const char *origin);
void flame_lines_free(FlameLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlameLines, flame_lines_free)

/* What messages call the input. */
const char *flame_lines_origin(const FlameLines *lines);
/* Before the first line is read: the input's start, NUL-ended, for telling its format. */
const char *flame_lines_head(const FlameLines *lines, size_t *length);
/* Before the first line is read: a reader of the whole lines in that start. */
FlameLines *flame_lines_preview(const FlameLines *lines);

/* Returns false at the end, or after a failure. */
bool flame_lines_next(FlameLines *lines, FlameLine *line);
/* Ends the reading with a message about the latest line. */
void flame_lines_fail(FlameLines *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Whether the reading ended without a failure. */
bool flame_lines_finish(FlameLines *lines, GError **error);

void flame_lines_reject(FlameLines *lines, const FlameLine *line);
/* "2 lines of FILE could not be read; the first is line 7: 'TEXT'", or NULL. Free it. */
char *flame_lines_describe_rejects(const FlameLines *lines);
