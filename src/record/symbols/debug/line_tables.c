#include "record/symbols/debug/line_tables.h"

#include "base/each.h"
#include "data/profile/id_map.h"
#include "record/symbols/cache/cache.h"
#include "record/symbols/debug/line_program.h"
#include "record/symbols/elf/inflater.h"

enum {
    TABLE_START = 12, /* holds the longest form of a length, and no table is shorter */
    RELEASE_EVERY = 4 << 20,
    SMALLEST_WORTH_AN_INDEX = 128 << 10,
};

typedef struct {
    uint64_t offset;  /* in .debug_line */
    const char *base; /* the folder of the compilation, or NULL */
    GArray *rows;     /* of LineRow: the wanted addresses */
    GArray *listed;   /* of LineFile; NULL if the table was not read */
    GPtrArray *files; /* the same as SourceFiles, each made when it is first wanted */
} Table;

typedef struct {
    Table *table;
    uint32_t file, line;
} Answer;

struct LineTables {
    GPtrArray *all;     /* of Table */
    GStringChunk *text; /* of the listed files */
    GArray *answers;    /* of Answer */
    IdMap answer_ids;   /* plus one, by address */
};

static void table_free(void *data)
{
    Table *table = data;
    g_array_unref(table->rows);
    g_clear_pointer(&table->listed, g_array_unref);
    g_ptr_array_unref(table->files);
    g_free(table);
}

void line_tables_free(LineTables *tables)
{
    if (!tables)
        return;
    g_ptr_array_unref(tables->all);
    g_string_chunk_free(tables->text);
    g_array_unref(tables->answers);
    id_map_clear(&tables->answer_ids);
    g_free(tables);
}

static int compare_tables(const void *left, const void *right)
{
    uint64_t a = (*(Table *const *)left)->offset, b = (*(Table *const *)right)->offset;
    return (a > b) - (a < b);
}

static int compare_rows(const void *left, const void *right)
{
    uint64_t a = ((const LineRow *)left)->address, b = ((const LineRow *)right)->address;
    return (a > b) - (a < b);
}

static void list_tables(LineTables *tables, DebugInfo *info, const GArray *addresses)
{
    g_autoptr(GHashTable) by_offset = g_hash_table_new(g_int64_hash, g_int64_equal);
    EACH (const uint64_t, address, addresses) {
        UnitLines unit;
        if (!debug_info_lines(info, *address, &unit))
            continue;
        Table *table = g_hash_table_lookup(by_offset, &unit.offset);
        if (!table) {
            table = g_new(Table, 1);
            *table = (Table){unit.offset, unit.folder, g_array_new(false, false, sizeof(LineRow)),
                             .files = g_ptr_array_new_with_free_func(g_free)};
            g_ptr_array_add(tables->all, table);
            g_hash_table_insert(by_offset, &table->offset, table);
        }
        g_array_append_vals(table->rows, &(LineRow){*address}, 1);
    }
    g_ptr_array_sort(tables->all, compare_tables);
}

/* Reads the table at `offset` into `bytes`. `at` is how far the section has been read. */
static bool fetch_table(Inflater *section, uint64_t *at, uint64_t offset, GByteArray *bytes)
{
    size_t size = inflater_size(section), offset_width;
    if (offset < *at || offset > size || size - offset < TABLE_START ||
        !inflater_read(section, NULL, offset - *at) ||
        !inflater_read(section, g_byte_array_set_size(bytes, TABLE_START)->data, TABLE_START))
        return false;
    uint64_t length = cursor_dwarf_unit_end(&(Cursor){{bytes->data, TABLE_START}}, &offset_width);
    if (length < TABLE_START || length > MIN(size - offset, G_MAXINT32))
        return false;
    *at = offset + length;
    return inflater_read(section, g_byte_array_set_size(bytes, length)->data + TABLE_START,
                         length - TABLE_START);
}

static const char *keep(LineTables *tables, const void *bytes, size_t size)
{
    return bytes ? g_string_chunk_insert_len(tables->text, bytes, (gssize)size) : NULL;
}

/* What is in the sections that libdw holds will stay, but the table's own bytes will not. */
static void keep_own_texts(LineTables *tables, LineFile *file, const GByteArray *bytes)
{
    const char **texts[] = {&file->folder, &file->name};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if ((uintptr_t)*texts[i] - (uintptr_t)bytes->data < bytes->len)
            *texts[i] = g_string_chunk_insert_const(tables->text, *texts[i]);
    file->md5.data = (const uint8_t *)keep(tables, file->md5.data, file->md5.size);
}

static void run_table(LineTables *tables, Table *table, const GByteArray *bytes,
                      LineStrings strings, const ElfFile *source)
{
    g_array_sort(table->rows, compare_rows);
    g_autofree char *key = bytes->len >= SMALLEST_WORTH_AN_INDEX
                               ? elf_file_cache_key(source, "lines", table->offset)
                               : NULL;
    g_autoptr(GArray) stretches = key ? cache_load_array(key, sizeof(LineStretch)) : NULL;
    bool is_new = key && !stretches;
    if (is_new)
        stretches = g_array_new(false, false, sizeof(LineStretch));
    table->listed = line_program_run((Bytes){bytes->data, bytes->len}, strings,
                                     (LineRow *)table->rows->data, table->rows->len, stretches);
    if (is_new)
        cache_store_array(key, stretches);
    g_ptr_array_set_size(table->files, (gint)table->listed->len);
    EACH (LineFile, file, table->listed)
        keep_own_texts(tables, file, bytes);
    EACH (const LineRow, row, table->rows) {
        Answer answer = {table, row->is_found ? row->file : UINT32_MAX, row->line};
        *id_map_slot(&tables->answer_ids, row->address) =
            g_array_append_val(tables->answers, answer)->len;
    }
}

LineTables *line_tables_read(DebugInfo *info, const ElfFile *file, const GArray *addresses)
{
    LineTables *tables = g_new(LineTables, 1);
    *tables = (LineTables){g_ptr_array_new_with_free_func(table_free), g_string_chunk_new(4096),
                           g_array_new(false, false, sizeof(Answer))};
    list_tables(tables, info, addresses);
    ElfSection packed = elf_file_section(file, ".debug_line");
    g_autoptr(Inflater) section = inflater_new_cached(file, &packed);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    LineStrings strings = {debug_info_section(info, ".debug_line_str"),
                           debug_info_section(info, ".debug_str")};
    uint64_t at = 0, released = 0;
    EACH_POINTER (Table, table, tables->all) {
        if (!section || !fetch_table(section, &at, table->offset, bytes))
            break;
        run_table(tables, table, bytes, strings, file);
        if (at - released > RELEASE_EVERY) {
            elf_file_release_pages(file);
            released = at;
        }
    }
    return tables;
}

static const Answer *find_answer(const LineTables *tables, uint64_t address)
{
    uint32_t id = id_map_find(&tables->answer_ids, address);
    return id ? &g_array_index(tables->answers, Answer, id - 1) : NULL;
}

const SourceFile *line_tables_file(LineTables *tables, uint64_t address, uint64_t number)
{
    const Answer *answer = find_answer(tables, address);
    if (!answer || number >= answer->table->listed->len)
        return NULL;
    const Table *table = answer->table;
    const LineFile *listed = &g_array_index(table->listed, LineFile, number);
    void **file = &table->files->pdata[number];
    if (!*file && listed->name)
        *file = source_file_new(table->base, listed->folder, listed->name, listed->md5);
    return *file;
}

CodeLine line_tables_find(LineTables *tables, uint64_t address)
{
    const Answer *answer = find_answer(tables, address);
    return answer ? (CodeLine){line_tables_file(tables, address, answer->file), answer->line}
                  : (CodeLine){0};
}
