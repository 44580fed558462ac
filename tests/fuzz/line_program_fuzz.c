/* One unit's table in .debug_line, which also stands in for the sections of its strings. */
#include "fuzz.h"
#include "record/symbols/debug/line_program.h"

#include "base/each.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes bytes = {data, size};
    LineRow rows[64];
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        rows[i] = (LineRow){0x1000 + 11 * i};
    LineRow again[G_N_ELEMENTS(rows)];
    memcpy(again, rows, sizeof rows);
    LineStrings strings = {bytes, bytes};
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(LineStretch));
    g_autoptr(GArray) files = line_program_run(bytes, strings, rows, G_N_ELEMENTS(rows), stretches);
    /* Running only some stretches gives the same rows. */
    g_array_unref(line_program_run(bytes, strings, again, G_N_ELEMENTS(rows), stretches));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_assert(rows[i].is_found == again[i].is_found && rows[i].file == again[i].file &&
                 rows[i].line == again[i].line);
    EACH (const LineFile, file, files)
        g_assert(strlen(file->name ?: "") < size && strlen(file->folder ?: "") < size &&
                 file->md5.size < size);
    return 0;
}
