#include "record/symbols/frames/fde.h"

#include "base/search.h"
#include "record/symbols/ranges.h"

#include <dwarf.h>

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70,
    DIRECTORY_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4, /* the one that linkers write */
    DIRECTORY_ENTRY_SIZE = 8,
};

typedef struct {
    uint64_t end;
    bool is_cie;
    uint64_t cie_offset;
    uint64_t body_offset;
    Bytes body;
} Entry;

static uint64_t read_number(Cursor *cursor, unsigned encoding, size_t word_size)
{
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
        return cursor_unsigned(cursor, word_size);
    case DW_EH_PE_uleb128:
        return cursor_leb128(cursor);
    case DW_EH_PE_udata2:
        return cursor_unsigned(cursor, 2);
    case DW_EH_PE_udata4:
        return cursor_unsigned(cursor, 4);
    case DW_EH_PE_sdata2:
        return cursor_signed(cursor, 2);
    case DW_EH_PE_sdata4:
        return cursor_signed(cursor, 4);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_unsigned(cursor, 8);
    default:
        cursor->failed = true;
        return 0;
    }
}

/* `address` is that of the cursor's first byte. */
static uint64_t read_pointer(Cursor *cursor, uint64_t address, unsigned encoding, size_t word_size)
{
    uint64_t base = (encoding & BASE_BITS) == DW_EH_PE_pcrel ? address + cursor->at : 0;
    return base + read_number(cursor, encoding, word_size);
}

static bool read_entry(const FrameSection *section, uint64_t offset, Entry *entry)
{
    Cursor cursor = {section->bytes, offset};
    size_t id_width;
    entry->end = cursor_dwarf_unit_end(&cursor, &id_width);
    uint64_t id_offset = cursor.at;
    int64_t id = cursor_signed(&cursor, id_width);
    if (cursor.failed || entry->end < cursor.at)
        return false;
    entry->is_cie = id == (section->is_debug_frame ? -1 : 0);
    entry->cie_offset = section->is_debug_frame ? (uint64_t)id : id_offset - id;
    entry->body_offset = cursor.at;
    entry->body = bytes_slice(section->bytes, cursor.at, entry->end - cursor.at);
    return true;
}

typedef struct {
    unsigned encoding; /* of its FDEs' addresses */
    bool is_augmented; /* its FDEs have a block of data before their instructions */
    uint64_t code_alignment;
    Bytes instructions;
} Cie;

static Cie read_cie(Bytes body, size_t word_size)
{
    const char *augmentation = bytes_string(body, 1) ?: "";
    Cie cie = {DW_EH_PE_absptr, augmentation[0] == 'z'};
    unsigned version = body.data[0];
    Cursor cursor = {body, 1 + strlen(augmentation) + 1};
    cursor.at += version >= 4 ? 2 : 0; /* the sizes of an address and a segment */
    cie.code_alignment = cursor_leb128(&cursor);
    cursor_leb128(&cursor); /* data alignment */
    /* The return address register was a plain byte until DWARF 3. */
    if (version < 3)
        cursor_unsigned(&cursor, 1);
    else
        cursor_leb128(&cursor);
    uint64_t data_size = cie.is_augmented ? cursor_leb128(&cursor) : 0;
    cie.instructions = bytes_from(bytes_from(body, cursor.at), data_size);
    for (const char *letter = augmentation; cie.is_augmented && *letter; letter++) {
        if (*letter == 'R')
            cie.encoding = cursor_unsigned(&cursor, 1);
        else if (*letter == 'L')
            cursor.at++;
        else if (*letter == 'P')
            read_number(&cursor, cursor_unsigned(&cursor, 1), word_size);
    }
    return cie;
}

static bool read_fde(const FrameSection *section, uint64_t offset, Fde *fde)
{
    Entry entry, cie;
    if (!read_entry(section, offset, &entry) || entry.is_cie ||
        !read_entry(section, entry.cie_offset, &cie) || !cie.is_cie || !cie.body.size)
        return false;
    Cie common = read_cie(cie.body, section->word_size);
    Cursor cursor = {entry.body};
    fde->cie = cie.body;
    fde->body = entry.body;
    fde->body_address = section->address + entry.body_offset;
    fde->start = read_pointer(&cursor, fde->body_address, common.encoding, section->word_size);
    fde->end = fde->start + read_number(&cursor, common.encoding, section->word_size);
    uint64_t data_size = common.is_augmented ? cursor_leb128(&cursor) : 0;
    fde->instructions = bytes_from(bytes_from(entry.body, cursor.at), data_size);
    fde->code_alignment = common.code_alignment;
    fde->first_instructions = common.instructions;
    return !cursor.failed;
}

bool fde_directory_read(Bytes bytes, uint64_t address, size_t word_size, FdeDirectory *directory)
{
    Cursor cursor = {bytes};
    unsigned version = cursor_unsigned(&cursor, 1);
    unsigned pointer_encoding = cursor_unsigned(&cursor, 1);
    unsigned count_encoding = cursor_unsigned(&cursor, 1);
    unsigned entry_encoding = cursor_unsigned(&cursor, 1);
    *directory = (FdeDirectory){.address = address};
    directory->eh_frame_address = read_pointer(&cursor, address, pointer_encoding, word_size);
    if (cursor.failed || version != 1)
        return false;
    uint64_t count = (uint32_t)read_number(&cursor, count_encoding, word_size);
    if (entry_encoding == DIRECTORY_ENCODING)
        directory->entries = bytes_slice(bytes, cursor.at, count * DIRECTORY_ENTRY_SIZE);
    return true;
}

/* Column 0 is where the code starts, and column 1 where its FDE is. */
static uint64_t directory_cell(const FdeDirectory *directory, size_t row, size_t column)
{
    return directory->address +
           bytes_signed(directory->entries, row * DIRECTORY_ENTRY_SIZE + column * 4, 4);
}

bool fde_find_in_directory(const FrameSection *section, const FdeDirectory *directory,
                           uint64_t address, Fde *fde)
{
    size_t before = COUNT_LEADING(i, directory->entries.size / DIRECTORY_ENTRY_SIZE,
                                  directory_cell(directory, i, 0) <= address);
    return before &&
           read_fde(section, directory_cell(directory, before - 1, 1) - section->address, fde) &&
           fde->start <= address && address < fde->end;
}

GArray *fde_index(const FrameSection *section)
{
    GArray *index = ranges_new();
    Entry entry;
    Fde fde;
    for (uint64_t offset = 0; read_entry(section, offset, &entry); offset = entry.end)
        if (read_fde(section, offset, &fde))
            ranges_add(index, fde.start, fde.end, offset);
    ranges_sort(index);
    return index;
}

bool fde_find_in_index(const FrameSection *section, const GArray *index, uint64_t address, Fde *fde)
{
    const Range *range = ranges_find(index, address);
    return range && read_fde(section, range->value, fde);
}
