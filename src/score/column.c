#include "score/column.h"

#include <string.h>

enum { MAX_HEADER_LINES = 3, MAX_LINE_BYTES = 4096, MAX_COSTS = 10000000 };
static const double MAX_COST = 1e100;
/* What a spreadsheet leaves around a lone cell, or in an empty row. */
static const char BEFORE_CELL[] = " \t\"", AFTER_CELL[] = " \t\",;";

typedef struct {
    GArray *costs;
    size_t header_lines;
    Warnings *warnings;
} Column;

/* Reads up to LF, CRLF or CR, but not much past the limit. Returns false at the end of the file. */
static bool read_line(FILE *file, GString *line)
{
    g_string_truncate(line, 0);
    int c = 0;
    while (line->len <= MAX_LINE_BYTES && (c = getc(file)) != EOF && c != '\n' && c != '\r')
        g_string_append_c(line, (char)c);
    if (c == '\r' && (c = getc(file)) != '\n')
        ungetc(c, file);
    return c != EOF || line->len > 0;
}

static char *trim_to_cell(char *line)
{
    if (g_str_has_prefix(line, "\uFEFF"))
        line += strlen("\uFEFF");
    size_t length = strlen(line);
    while (length > 0 && strchr(AFTER_CELL, line[length - 1]))
        line[--length] = '\0';
    return line + strspn(line, BEFORE_CELL);
}

static bool skip_as_header(Column *column, const char *cell)
{
    /* A mistyped first number must not pass for a header, while "2026 results" may. */
    bool is_text = g_regex_match_simple("^[^-+.,;\\d]|[[:alpha:]]{3}", cell, G_REGEX_RAW, 0);
    if (!is_text || column->costs->len > 0 || column->header_lines == MAX_HEADER_LINES)
        return false;
    if (column->header_lines++ > 0)
        warnings_add(column->warnings,
                     "'%.40s' was skipped as a further line of the header; if it stands for a "
                     "cost, write that as a number.",
                     cell);
    return true;
}

static const char *hint_for(const char *cell)
{
    if (g_regex_match_simple("^[\\d.]+,[\\d,.]+$", cell, G_REGEX_RAW, 0))
        return "; write a decimal point and no thousands separator, in a single column";
    return strpbrk(cell, ",;\t ") ? "; give a single column, with no unit" : "";
}

static bool add_line(Column *column, GString *line, GError **error)
{
    if (memchr(line->str, '\0', line->len))
        return error_set(error, "not plain text; save the file as UTF-8");
    if (line->len > MAX_LINE_BYTES)
        return error_set(error, "the line is longer than %d bytes; give one number a line",
                         MAX_LINE_BYTES);
    char *cell = trim_to_cell(line->str), *end;
    if (!*cell)
        return true;
    double cost = g_ascii_strtod(cell, &end);
    if (*end && skip_as_header(column, cell))
        return true;
    if (*end)
        return error_set(error, "expected a number, not '%.40s'%s", cell, hint_for(cell));
    if (!(cost >= 0 && cost <= MAX_COST))
        return error_set(error, "expected a cost from 0 to %g, not '%.40s'", MAX_COST, cell);
    if (column->costs->len == MAX_COSTS)
        return error_set(error, "more than %d costs; average neighbours first", MAX_COSTS);
    g_array_append_val(column->costs, cost);
    return true;
}

GArray *column_read(FILE *file, const char *origin, Warnings *warnings, GError **error)
{
    g_autoptr(GArray) costs = g_array_new(false, false, sizeof(double));
    g_autoptr(GString) line = g_string_new(NULL);
    Column column = {costs, 0, warnings};
    for (size_t number = 1; read_line(file, line); number++) {
        if (!add_line(&column, line, error)) {
            g_prefix_error(error, "%s: line %zu: ", origin, number);
            return NULL;
        }
    }
    if (ferror(file)) {
        error_set_errno(error, "cannot read %s", origin);
        return NULL;
    }
    return g_steal_pointer(&costs);
}
