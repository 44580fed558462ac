/* Gives the contents of a section a part at a time, whether zlib, zstd or nothing packed them. */
#pragma once
#include "record/symbols/elf/elf_file.h"

typedef struct Inflater Inflater;

bool section_is_compressed(const ElfSection *section);

/* Points `contents` at all of a section, or at nothing if that cannot be had. Gives what the caller
 * must g_free when done with them, which is NULL unless they had to be inflated. */
uint8_t *section_contents(const ElfSection *section, Bytes *contents);

/* NULL for a missing section or an unknown compression. */
Inflater *inflater_new(const ElfSection *section);
/* The same for a section of `file` of which only parts will be read. Deflate cannot skip, so a
 * compressed one is unpacked once into the cache, and read from there. */
Inflater *inflater_new_cached(const ElfFile *file, const ElfSection *section);
void inflater_free(Inflater *inflater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inflater, inflater_free)

size_t inflater_size(const Inflater *inflater);
/* Puts the next `size` bytes in `to`, or with NULL passes over them. False if the section is
 * corrupt, or has fewer left. */
bool inflater_read(Inflater *inflater, uint8_t *to, size_t size);
