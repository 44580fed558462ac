/* Reads one unit's table in .debug_line, of DWARF 2 to 5. Pure.
 *
 * libdw can do this too, but it builds and sorts every row of a unit to answer for one address, and
 * does not give the files' checksums. Here the table is run once, and only wanted rows are kept. */
#pragma once
#include "record/symbols/cursor.h"

#include <glib.h>

/* A file as the table lists it. The strings are those of the sections. */
typedef struct {
    const char *folder; /* NULL for the folder of the compilation */
    const char *name;   /* NULL if it cannot be read */
    Bytes md5;
} LineFile;

typedef struct {
    uint64_t address;
    uint32_t file; /* an index into the table's files */
    uint32_t line;
    bool is_found;
} LineRow;

typedef struct {
    Bytes line_strings, strings; /* .debug_line_str and .debug_str */
} LineStrings;

/* A stretch of one sequence of a table, which can be run by itself. */
typedef struct {
    uint64_t lowest, highest; /* of the addresses of its rows */
    uint32_t start;           /* among the table's instructions */
    uint32_t continues;       /* 0 if it starts its sequence; else it goes on from this row: */
    uint32_t file, line;
} LineStretch;

/* Fills in those of `rows` that the table covers. Their addresses must ascend. Returns the table's
 * files (of LineFile), as rows and DW_AT_call_file number them; none if it cannot be read.
 *
 * `stretches` may be NULL. If it is empty, it is filled (with LineStretch). Given again with the
 * same table, only those that hold some of the rows are run. */
GArray *line_program_run(Bytes table, LineStrings strings, LineRow *rows, size_t count,
                         GArray *stretches);
