/* The sizes of the forms are those of section 7.5.6 of the DWARF 5 standard. */
#include "record/symbols/debug/die_skipper.h"

#include "record/symbols/cursor.h"

#include <dwarf.h>
#include <glib.h>

enum { HIGHEST_CODE = 1 << 16, MOST_FIELDS = 14 };

typedef enum {
    FIELD_NONE,
    FIELD_LEB128,
    FIELD_STRING,
    FIELD_BLOCK,
    FIELD_BLOCK1,
    FIELD_SIBLING, /* in four bytes, from the start of the unit */
    FIELD_UNUSUAL,
} Field;

/* An abbreviation as runs of a known size, each followed by a field that has to be read. */
typedef struct {
    Dwarf_Abbrev *abbreviation; /* NULL: not worked out yet */
    bool has_children;
    struct {
        uint8_t bytes_before, field;
    } runs[MOST_FIELDS + 1];
} Shape;

typedef struct {
    Dwarf_CU *handle;
    Bytes bytes; /* from its header on; empty if they are in doubt */
    Dwarf_Half version;
    uint8_t address_size, offset_size;
    GArray *shapes; /* by code */
} Unit;

struct DieSkipper {
    GHashTable *units;
    Unit *last;
};

static void unit_free(void *unit)
{
    g_array_unref(((Unit *)unit)->shapes);
    g_free(unit);
}

DieSkipper *die_skipper_new(void)
{
    DieSkipper *skipper = g_new0(DieSkipper, 1);
    skipper->units = g_hash_table_new_full(NULL, NULL, NULL, unit_free);
    return skipper;
}

void die_skipper_free(DieSkipper *skipper)
{
    g_hash_table_unref(skipper->units);
    g_free(skipper);
}

static Unit *unit_new(Dwarf_CU *handle)
{
    Unit *unit = g_new(Unit, 1);
    *unit = (Unit){handle, .shapes = g_array_new(false, true, sizeof(Shape))};
    Dwarf_Die top, last;
    if (!dwarf_cu_die(handle, &top, &unit->version, NULL, &unit->address_size, &unit->offset_size,
                      NULL, NULL))
        return unit;
    size_t offset_width, header_size = dwarf_cuoffset(&top);
    uint8_t *start = (uint8_t *)top.addr - header_size;
    uint64_t size = cursor_dwarf_unit_end(&(Cursor){{start, header_size}}, &offset_width);
    /* A corrupt header may claim more than its section has. */
    if (size > header_size && size <= UINT32_MAX &&
        dwarf_die_addr_die(dwarf_cu_getdwarf(handle), start + size - 1, &last) && last.cu == handle)
        unit->bytes = (Bytes){start, size};
    return unit;
}

static Unit *find_unit(DieSkipper *skipper, Dwarf_CU *handle)
{
    if (skipper->last && skipper->last->handle == handle)
        return skipper->last;
    skipper->last = g_hash_table_lookup(skipper->units, handle);
    if (!skipper->last)
        g_hash_table_insert(skipper->units, handle, skipper->last = unit_new(handle));
    return skipper->last;
}

/* -1 for a form whose size varies or is not known. */
static int size_of_form(const Unit *unit, unsigned form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
        return 2;
    case DW_FORM_strx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_strx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_addr:
        return unit->address_size;
    case DW_FORM_ref_addr:
        return unit->version == 2 ? unit->address_size : unit->offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return unit->offset_size;
    default:
        return -1;
    }
}

static Field field_of_form(unsigned form)
{
    switch (form) {
    case DW_FORM_udata:
    case DW_FORM_sdata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return FIELD_LEB128;
    case DW_FORM_string:
        return FIELD_STRING;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return FIELD_BLOCK;
    case DW_FORM_block1:
        return FIELD_BLOCK1;
    default:
        return FIELD_UNUSUAL;
    }
}

static Shape work_out_shape(const Unit *unit, Dwarf_Abbrev *abbreviation)
{
    Shape shape = {abbreviation, dwarf_abbrevhaschildren(abbreviation) > 0};
    unsigned name, form;
    for (size_t i = 0, run = 0; dwarf_getabbrevattr(abbreviation, i, &name, &form, NULL) == 0;
         i++) {
        int size = size_of_form(unit, form);
        Field field = name == DW_AT_sibling ? (form == DW_FORM_ref4 ? FIELD_SIBLING : FIELD_UNUSUAL)
                      : size < 0            ? field_of_form(form)
                                            : FIELD_NONE;
        if (run == MOST_FIELDS || shape.runs[run].bytes_before + size > UINT8_MAX || i > UINT8_MAX)
            field = FIELD_UNUSUAL;
        if (field == FIELD_NONE)
            shape.runs[run].bytes_before += size;
        else
            shape.runs[run++].field = field;
        if (field == FIELD_UNUSUAL)
            break;
    }
    return shape;
}

/* That of the entry at `offset`, which starts with `code`; or NULL. */
static const Shape *find_shape(Unit *unit, uint64_t offset, uint64_t code)
{
    if (code >= HIGHEST_CODE)
        return NULL;
    if (code >= unit->shapes->len)
        g_array_set_size(unit->shapes, code + 1);
    Shape *shape = &g_array_index(unit->shapes, Shape, code);
    if (shape->abbreviation)
        return shape;
    Dwarf_Die die = {.addr = (void *)(unit->bytes.data + offset), .cu = unit->handle};
    if (dwarf_tag(&die) == DW_TAG_invalid)
        return NULL;
    *shape = work_out_shape(unit, die.abbrev);
    return shape;
}

/* Moves past an entry's attributes. Returns whether its children follow. */
static bool skip_attributes(Cursor *cursor, const Shape *shape)
{
    for (size_t run = 0;; run++) {
        cursor->at += shape->runs[run].bytes_before;
        switch (shape->runs[run].field) {
        case FIELD_NONE:
            return shape->has_children;
        case FIELD_LEB128:
            cursor_leb128(cursor);
            break;
        case FIELD_STRING:
            cursor_string(cursor);
            break;
        case FIELD_BLOCK:
            cursor_bytes(cursor, cursor_leb128(cursor));
            break;
        case FIELD_BLOCK1:
            cursor_bytes(cursor, cursor_unsigned(cursor, 1));
            break;
        case FIELD_SIBLING: {
            uint64_t sibling = cursor_unsigned(cursor, 4);
            cursor->failed |= sibling < cursor->at;
            cursor->at = sibling;
            return false;
        }
        default:
            cursor->failed = true;
            return false;
        }
    }
}

/* Moves past an entry and all that it holds. */
static void skip_entry(Unit *unit, Cursor *cursor)
{
    size_t depth = 0;
    do {
        uint64_t start = cursor->at, code = cursor_leb128(cursor);
        const Shape *shape = code ? find_shape(unit, start, code) : NULL;
        if (shape)
            depth += skip_attributes(cursor, shape);
        else if (code == 0 && depth > 0)
            depth--;
        else
            cursor->failed = true;
    } while (depth > 0 && !cursor->failed);
}

bool die_skipper_next(DieSkipper *skipper, Dwarf_Die *die)
{
    Unit *unit = find_unit(skipper, die->cu);
    Cursor cursor = {unit->bytes, (uintptr_t)die->addr - (uintptr_t)unit->bytes.data};
    skip_entry(unit, &cursor);
    uint64_t start = cursor.at, code = cursor_leb128(&cursor);
    const Shape *shape = code && !cursor.failed ? find_shape(unit, start, code) : NULL;
    if (cursor.failed || (code && !shape))
        return dwarf_siblingof(die, die) == 0;
    if (shape)
        *die = (Dwarf_Die){(void *)(unit->bytes.data + start), unit->handle, shape->abbreviation};
    return shape != NULL;
}
