/* The format is that of section 6.2 of the DWARF 5 standard. */
#include "record/symbols/debug/line_program.h"

#include "base/each.h"
#include "base/search.h"

#include <dwarf.h>

typedef struct {
    unsigned version;
    size_t offset_width;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    Bytes operand_counts; /* of the standard opcodes, from 1 on */
    Bytes program;
} Header;

/* Leaves the cursor at the list of folders. */
static bool read_header(Cursor *cursor, Header *header)
{
    uint64_t end = cursor_dwarf_unit_end(cursor, &header->offset_width);
    header->version = cursor_unsigned(cursor, 2);
    if (header->version >= 5)
        cursor->at += 2; /* the sizes of an address and of a segment */
    uint64_t length = cursor_unsigned(cursor, header->offset_width);
    cursor->bytes = bytes_slice(cursor->bytes, 0, end);
    header->program = bytes_from(bytes_from(cursor->bytes, cursor->at), length);
    header->instruction_size = cursor_unsigned(cursor, 1);
    cursor->at += header->version >= 4 ? 2 : 1; /* operations per instruction, and `is_stmt` */
    header->line_base = (int8_t)cursor_signed(cursor, 1);
    header->line_range = cursor_unsigned(cursor, 1);
    header->opcode_base = cursor_unsigned(cursor, 1);
    header->operand_counts = cursor_bytes(cursor, header->opcode_base - 1);
    return !cursor->failed && header->version >= 2 && header->version <= 5 && header->line_range;
}

/* Before DWARF 5, both lists end with an empty name and count from 1. */
static void read_old_files(Cursor *cursor, GArray *files)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_add(folders, NULL);
    for (const char *name; (name = cursor_string(cursor)) && *name;)
        g_ptr_array_add(folders, (void *)name);
    g_array_set_size(files, 1);
    for (const char *name; (name = cursor_string(cursor)) && *name;) {
        uint64_t folder = cursor_leb128(cursor);
        cursor_leb128(cursor); /* its time and its size, which compilers leave at 0 */
        cursor_leb128(cursor);
        LineFile file = {folder < folders->len ? folders->pdata[folder] : NULL, name};
        g_array_append_val(files, file);
    }
}

typedef struct {
    const char *text;
    uint64_t number;
    Bytes block;
} Value;

static Value read_value(Cursor *cursor, uint64_t form, size_t offset_width, LineStrings strings)
{
    switch (form) {
    case DW_FORM_string:
        return (Value){cursor_string(cursor)};
    case DW_FORM_line_strp:
        return (Value){bytes_string(strings.line_strings, cursor_unsigned(cursor, offset_width))};
    case DW_FORM_strp:
        return (Value){bytes_string(strings.strings, cursor_unsigned(cursor, offset_width))};
    case DW_FORM_udata:
        return (Value){.number = cursor_leb128(cursor)};
    case DW_FORM_data1:
        return (Value){.number = cursor_unsigned(cursor, 1)};
    case DW_FORM_data2:
        return (Value){.number = cursor_unsigned(cursor, 2)};
    case DW_FORM_data4:
        return (Value){.number = cursor_unsigned(cursor, 4)};
    case DW_FORM_data8:
        return (Value){.number = cursor_unsigned(cursor, 8)};
    case DW_FORM_data16:
        return (Value){.block = cursor_bytes(cursor, 16)};
    case DW_FORM_block:
        return (Value){.block = cursor_bytes(cursor, cursor_leb128(cursor))};
    default:
        cursor->failed = true;
        return (Value){0};
    }
}

/* From DWARF 5, a list of folders or of files starts by saying which fields its entries have. */
static void read_entries(Cursor *cursor, const Header *header, LineStrings strings,
                         const GArray *folders, GArray *entries)
{
    size_t field_count = cursor_unsigned(cursor, 1);
    Cursor format = *cursor;
    for (size_t i = 0; i < 2 * field_count; i++)
        cursor_leb128(cursor);
    for (uint64_t left = cursor_leb128(cursor); left > 0 && field_count && !cursor->failed;
         left--) {
        Cursor fields = format;
        LineFile entry = {0};
        for (size_t i = 0; i < field_count; i++) {
            uint64_t content = cursor_leb128(&fields), form = cursor_leb128(&fields);
            Value value = read_value(cursor, form, header->offset_width, strings);
            if (content == DW_LNCT_path)
                entry.name = value.text;
            else if (content == DW_LNCT_MD5)
                entry.md5 = value.block;
            else if (content == DW_LNCT_directory_index && value.number > 0 &&
                     value.number < folders->len)
                entry.folder = g_array_index(folders, LineFile, value.number).name;
        }
        g_array_append_val(entries, entry);
    }
}

/* The standard's state machine, and the search for the wanted rows. */
typedef struct {
    LineRow now;
    LineRow last; /* the row before; it `is_found` unless a sequence has yet to start */
    LineRow *rows, *next, *end;
    bool is_dropped;          /* the rest of this sequence is of no code in the file */
    uint64_t lowest, highest; /* of the addresses of the stretch so far */
} Machine;

/* A row holds up to the address of the one that follows it. */
static inline void add_row(Machine *machine)
{
    uint64_t address = machine->now.address;
    if (!machine->last.is_found || address < machine->last.address) {
        /* Linkers move the rows of code that they drop to address 0 or 1, or to the very end. */
        machine->is_dropped = address <= 1 || machine->last.is_found;
        const LineRow *rows = machine->rows;
        size_t count = machine->end - rows;
        machine->next =
            machine->rows +
            (machine->is_dropped ? count : COUNT_LEADING(i, count, rows[i].address < address));
    }
    for (; machine->next < machine->end && machine->next->address < address; machine->next++)
        *machine->next =
            (LineRow){machine->next->address, machine->last.file, machine->last.line, true};
    machine->last = machine->now;
    if (!machine->is_dropped) {
        machine->lowest = MIN(machine->lowest, address);
        machine->highest = address;
    }
}

static const LineRow FIRST_ROW = {.file = 1, .line = 1, .is_found = true};

/* Returns whether it ended a sequence. */
static bool run_extended(Machine *machine, Cursor *cursor)
{
    Cursor operation = {cursor_bytes(cursor, cursor_leb128(cursor))};
    uint64_t opcode = cursor_unsigned(&operation, 1), width = operation.bytes.size - 1;
    if (opcode == DW_LNE_end_sequence) {
        add_row(machine);
        machine->now = FIRST_ROW;
        machine->last.is_found = false;
    } else if (opcode == DW_LNE_set_address && (width == 4 || width == 8)) {
        machine->now.address = cursor_unsigned(&operation, width);
    }
    return opcode == DW_LNE_end_sequence;
}

/* Most opcodes are "special": each stands for a step of the address and one of the line. */
typedef struct {
    uint16_t address;
    int16_t line;
} Step;

static void list_steps(const Header *header, Step *steps)
{
    for (unsigned special = 0; special + header->opcode_base <= UINT8_MAX; special++) {
        steps[special].address = special / header->line_range * header->instruction_size;
        steps[special].line = (int16_t)(header->line_base + (int)(special % header->line_range));
    }
}

/* Returns where the next one starts. */
static uint64_t run_stretch(Machine *machine, const Header *header, const Step *steps,
                            uint64_t start)
{
    enum { STRETCH_BYTES = 400 };
    LineRow *now = &machine->now;
    for (Cursor cursor = {header->program, start};
         cursor.at < cursor.bytes.size && !cursor.failed;) {
        uint8_t opcode = cursor.bytes.data[cursor.at++];
        if (opcode >= header->opcode_base) {
            now->address += steps[opcode - header->opcode_base].address;
            now->line += steps[opcode - header->opcode_base].line;
            add_row(machine);
            if (cursor.at - start >= STRETCH_BYTES)
                return cursor.at;
            continue;
        }
        switch (opcode) {
        case 0:
            if (run_extended(machine, &cursor))
                return cursor.at;
            break;
        case DW_LNS_copy:
            add_row(machine);
            break;
        case DW_LNS_advance_pc:
            now->address += cursor_leb128(&cursor) * header->instruction_size;
            break;
        case DW_LNS_advance_line:
            now->line += (uint32_t)cursor_signed_leb128(&cursor);
            break;
        case DW_LNS_set_file:
            now->file = cursor_leb128(&cursor);
            break;
        case DW_LNS_const_add_pc:
            now->address += steps[UINT8_MAX - header->opcode_base].address;
            break;
        case DW_LNS_fixed_advance_pc:
            now->address += cursor_unsigned(&cursor, 2);
            break;
        default:
            for (unsigned left = header->operand_counts.data[opcode - 1]; left > 0; left--)
                cursor_leb128(&cursor);
        }
    }
    return header->program.size;
}

static void run_all(Machine *machine, const Header *header, const Step *steps, GArray *stretches)
{
    for (uint64_t at = 0; at < header->program.size;) {
        LineRow last = machine->last;
        uint64_t start = at;
        machine->lowest = last.is_found ? last.address : UINT64_MAX;
        machine->highest = 0;
        at = run_stretch(machine, header, steps, at);
        LineStretch stretch = {machine->lowest, machine->highest, start,
                               last.is_found,   last.file,        last.line};
        if (stretches && stretch.lowest < stretch.highest)
            g_array_append_val(stretches, stretch);
    }
}

static void run_some(Machine *machine, const Header *header, const Step *steps, GArray *stretches)
{
    LineRow *rows = machine->rows;
    size_t count = machine->end - rows;
    EACH (const LineStretch, stretch, stretches) {
        machine->next = rows + COUNT_LEADING(i, count, rows[i].address < stretch->lowest);
        if (machine->next == machine->end || machine->next->address >= stretch->highest)
            continue;
        machine->last =
            (LineRow){stretch->lowest, stretch->file, stretch->line, stretch->continues};
        machine->now = stretch->continues ? machine->last : FIRST_ROW;
        run_stretch(machine, header, steps, stretch->start);
    }
}

GArray *line_program_run(Bytes table, LineStrings strings, LineRow *rows, size_t count,
                         GArray *stretches)
{
    GArray *files = g_array_new(false, true, sizeof(LineFile));
    Cursor cursor = {table};
    Header header;
    if (!read_header(&cursor, &header))
        return files;
    if (header.version >= 5) {
        g_autoptr(GArray) folders = g_array_new(false, false, sizeof(LineFile));
        read_entries(&cursor, &header, strings, files, folders);
        read_entries(&cursor, &header, strings, folders, files);
    } else {
        read_old_files(&cursor, files);
    }
    if (cursor.failed)
        return g_array_set_size(files, 0);
    Step steps[UINT8_MAX + 1];
    list_steps(&header, steps);
    Machine machine = {FIRST_ROW, .rows = rows, .next = rows, .end = rows + count};
    (stretches && stretches->len ? run_some : run_all)(&machine, &header, steps, stretches);
    return files;
}
