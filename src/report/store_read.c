/* Reading stored results. */
#include "report/store.h"

#include "report/lock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { SCHEMA = 1, DAMAGED_LINES_NAMED = 10 };

static const char *const BULKY_KEYS[] = {"series", "windows"};

/* Returns the end of the array that opens at `at`, or NULL. */
static const char *skip_array(const char *at, const char *end)
{
    size_t depth = 0;
    for (const char *close; (close = memchr(at, ']', end - at)); at = close + 1) {
        for (; (at = memchr(at, '[', close - at)); at++)
            depth++;
        if (--depth == 0)
            return close + 1;
    }
    return NULL;
}

/* Returns where the array of a bulky key opens, if `colon` follows such a key. */
static const char *find_bulky_array(const char *start, const char *colon, const char *end)
{
    const char *value = colon + 1 + (colon + 1 < end && colon[1] == ' ');
    if (value == end || *value != '[')
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(BULKY_KEYS); i++) {
        ptrdiff_t length = strlen(BULKY_KEYS[i]);
        if (colon - start >= length + 2 && colon[-1] == '"' && colon[-length - 2] == '"' &&
            memcmp(colon - length - 1, BULKY_KEYS[i], length) == 0)
            return value;
    }
    return NULL;
}

/* Parses the line with its bulky arrays emptied. They are skipped by their brackets alone, so a
 * bracket in one of their strings makes this fail, and the caller parses the whole line. */
static cJSON *parse_without_bulk(const char *line, const char *end)
{
    g_autoptr(GString) kept = g_string_sized_new(4096);
    for (const char *at = line; (at = memchr(at, ':', end - at));) {
        const char *array = find_bulky_array(line, at++, end);
        if (!array)
            continue;
        g_string_append(g_string_append_len(kept, line, array - line), "[]");
        line = at = skip_array(array, end);
        if (!line)
            return NULL;
    }
    g_string_append_len(kept, line, end - line);
    return json_parse(kept->str, kept->len, "", NULL);
}

static cJSON *parse_result(const char *line, const char *end, bool brief)
{
    g_autoptr(cJSON) result = brief ? parse_without_bulk(line, end) : NULL;
    if (!result)
        result = json_parse(line, end - line, "", NULL);
    if (!json_get_text(result, "wl") && !json_get_text(result, "label"))
        return NULL;
    for (size_t i = 0; brief && i < G_N_ELEMENTS(BULKY_KEYS); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(result, BULKY_KEYS[i]);
    return g_steal_pointer(&result);
}

/* Files that were joined with cat may have a byte-order mark on any line. */
static const char *skip_blanks(const char *at, const char *end)
{
    if (end - at >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0)
        at += 3;
    while (at < end && g_ascii_isspace(*at))
        at++;
    return at;
}

cJSON *store_parse(const char *text, size_t length, const char *origin, bool brief,
                   Warnings *warnings)
{
    cJSON *results = cJSON_CreateArray();
    size_t damaged = 0;
    for (size_t offset = 0, number = 1; offset < length; number++) {
        const char *end = memchr(text + offset, '\n', length - offset) ?: text + length;
        const char *line = skip_blanks(text + offset, end);
        offset = end - text + 1;
        if (line == end)
            continue;
        cJSON *result = parse_result(line, end, brief);
        if (json_get_number(result, "schema") > SCHEMA)
            warnings_add(warnings,
                         "%s has results from a later simmer, which may be misread. "
                         "Upgrade simmer.",
                         origin);
        if (result)
            cJSON_AddItemToArray(results, result);
        else if (++damaged <= DAMAGED_LINES_NAMED)
            warnings_add(warnings,
                         "%s: line %zu is damaged or not a result, and was left out. "
                         "Mend or delete it.",
                         origin, number);
    }
    if (damaged > DAMAGED_LINES_NAMED)
        warnings_add(warnings,
                     "%s: %zu more lines were left out. Each must be one JSON object "
                     "in UTF-8, with a wl or a label.",
                     origin, damaged - DAMAGED_LINES_NAMED);
    return results;
}

/* Maps a file; reads a pipe. */
static GBytes *load(const char *path, int file, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, error);
        return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    }
    char *text;
    gsize length;
    return g_file_get_contents(path, &text, &length, error) ? g_bytes_new_take(text, length) : NULL;
}

static cJSON *read_results(const char *path, bool brief, Warnings *warnings, GError **error)
{
    g_autofree char *lines = g_file_test(path, G_FILE_TEST_IS_DIR)
                                 ? g_build_filename(path, STORE_SCOREBOARD, NULL)
                                 : g_strdup(path);
    g_auto(LockedFile) file = lock_open(lines, O_RDONLY, error);
    g_autoptr(GBytes) bytes = file < 0 ? NULL : load(lines, file, error);
    if (!bytes)
        return NULL;
    return store_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), lines, brief,
                       warnings);
}

cJSON *store_read(const char *path, Warnings *warnings, GError **error)
{
    return read_results(path, false, warnings, error);
}

cJSON *store_read_brief(const char *path, Warnings *warnings, GError **error)
{
    return read_results(path, true, warnings, error);
}
