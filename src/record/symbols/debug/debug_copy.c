#include "record/symbols/debug/debug_copy.h"

#include "record/symbols/elf/inflater.h"

/* Variables' locations stay packed, and line_tables.c unpacks lines by itself. */
static const char *const NEEDED[] = {".debug_info",     ".debug_abbrev",      ".debug_str",
                                     ".debug_line_str", ".debug_str_offsets", ".debug_addr",
                                     ".debug_ranges",   ".debug_rnglists"};

enum {
    UNIT_START = 12, /* holds the longest form of a length, and no unit is shorter */
    LONGEST_FILLER = 1 << 30,
    RELEASE_EVERY = 1 << 20,
};

/* libdw does not check that a string ends. A file that itself ends in NUL, as all do that end in
 * their section headers, cannot be overrun that way. */
bool debug_copy_is_needed(const ElfFile *file)
{
    if (file->bytes.data[file->bytes.size - 1] != '\0')
        return true;
    for (ElfSection section = {0}; elf_file_next_section(file, &section);)
        if (section_is_compressed(&section))
            return true;
    return false;
}

static void fill_gap(uint8_t *gap, size_t size)
{
    while (size >= UNIT_START) {
        size_t part = size > 2UL * LONGEST_FILLER ? LONGEST_FILLER : size;
        struct __attribute__((packed)) {
            uint32_t length;
            uint16_t version;
            uint32_t abbreviations;
            uint8_t address_size;
        } header = {part - sizeof header.length, .version = 4, .address_size = 8};
        memcpy(gap, &header, sizeof header);
        gap += part;
        size -= part;
    }
}

static bool copy_units(const ElfFile *file, Inflater *inflater, const ImageSection *section,
                       UnitChoice choice)
{
    uint64_t offset = 0, gap = 0;
    while (offset <= choice.last && offset + UNIT_START <= section->size) {
        uint8_t start[UNIT_START];
        if (!inflater_read(inflater, start, sizeof start))
            return false;
        size_t offset_width;
        uint64_t size = cursor_dwarf_unit_end(&(Cursor){{start, sizeof start}}, &offset_width);
        if (size < sizeof start || size > section->size - offset)
            break;
        uint8_t *rest = NULL;
        if (!choice.skipped || !g_hash_table_contains(choice.skipped, GSIZE_TO_POINTER(offset))) {
            fill_gap(section->contents + gap, offset - gap);
            rest = mempcpy(section->contents + offset, start, sizeof start);
            gap = offset + size;
        }
        if (!inflater_read(inflater, rest, size - sizeof start))
            return false;
        if (offset / RELEASE_EVERY != (offset + size) / RELEASE_EVERY)
            elf_file_release_pages(file);
        offset += size;
    }
    fill_gap(section->contents + gap, section->size - gap);
    return true;
}

ElfImage debug_copy_make(const ElfFile *file, UnitChoice choice)
{
    g_autoptr(GPtrArray) inflaters = g_ptr_array_new_with_free_func((GDestroyNotify)inflater_free);
    ImageSection sections[G_N_ELEMENTS(NEEDED) + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++) {
        ElfSection section = elf_file_section(file, NEEDED[i]);
        Inflater *inflater = inflater_new_cached(file, &section);
        if (!inflater && (section.handle || i == 0))
            return (ElfImage){0};
        if (inflater) {
            sections[inflaters->len] = (ImageSection){NEEDED[i], .size = inflater_size(inflater)};
            g_ptr_array_add(inflaters, inflater);
        }
    }
    /* libdw gives a unit's offset in .debug_line only if that exists, so it gets a blank one. */
    ElfSection packed_lines = elf_file_section(file, ".debug_line");
    g_autoptr(Inflater) lines = inflater_new(&packed_lines);
    sections[inflaters->len] =
        (ImageSection){".debug_line", .size = lines ? inflater_size(lines) : 0};
    ElfImage image = elf_image_new(&file->header, sections, inflaters->len + 1);
    bool ok = image.elf && copy_units(file, inflaters->pdata[0], &sections[0], choice);
    for (size_t i = 1; ok && i < inflaters->len; i++)
        ok = inflater_read(inflaters->pdata[i], sections[i].contents, sections[i].size);
    elf_file_release_pages(file);
    if (!ok)
        elf_image_clear(&image);
    return image;
}
