/* Reads an ELF file. It keeps no descriptor open, and stays safe to read even if the file is
 * truncated meanwhile. */
#pragma once
#include "record/symbols/cursor.h"

#include <gelf.h>
#include <glib.h>

typedef struct ElfIdentity ElfIdentity;

typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    Bytes bytes;
    GArray *segments; /* of GElf_Phdr */
    char *path;       /* as it was named when it was opened */
    char *build_id;   /* in hex, or NULL */
    double modified;  /* seconds since 1970; 0 if it came from memory */
    ElfIdentity *identity;
    GBytes *head, *tail; /* copies, by which a rewrite shows */
    void *owned;         /* the same as `bytes`, unless the file is mapped */
} ElfFile;

typedef struct {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
    Bytes bytes; /* as stored, so perhaps compressed */
} ElfSection;

/* Each gives NULL unless the file is ELF in this machine's byte order. */
ElfFile *elf_file_open(const char *path);
ElfFile *elf_file_from_descriptor(int descriptor, const char *path);
/* Takes over `bytes`, which came from g_malloc. */
ElfFile *elf_file_from_memory(void *bytes, size_t size, const char *path);
void elf_file_free(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)

/* False once `bytes` has changed under us. Nothing read from it can be trusted after that. */
bool elf_file_is_intact(const ElfFile *file);

/* Differs for any two files, and for one file before and after any change. NULL if that cannot be
 * promised, if the cache is off, or if no earlier launch asked for it. The first call may read the
 * whole file. */
const char *elf_file_identity(const ElfFile *file);

/* A key in the cache for something that was worked out from this file alone; or NULL if nothing is
 * to be kept of it. The caller frees it. */
char *elf_file_cache_key(const ElfFile *file, const char *what, uint64_t number);

/* The pages of a mapped file count as simmer's memory from their first use until this is called.
 * They come back by themselves if they are used again. */
void elf_file_release_pages(const ElfFile *file);

/* The size of an address. */
size_t elf_file_word_size(const ElfFile *file);
/* The address that the linker gave to the code at a file offset. */
bool elf_file_address(const ElfFile *file, uint64_t offset, uint64_t *address);
/* From `address` to the end of its segment. */
Bytes elf_file_bytes_at(const ElfFile *file, uint64_t address);
/* The first segment of a type, or NULL. */
const GElf_Phdr *elf_file_segment(const ElfFile *file, uint32_t type);

/* Steps to the next section that has contents. Start with a zeroed `section`. */
bool elf_file_next_section(const ElfFile *file, ElfSection *section);
/* Has no `handle` if there is none. ".debug_x" also finds ".zdebug_x", its old compressed form. */
ElfSection elf_file_section(const ElfFile *file, const char *name);
bool elf_file_has_section(const ElfFile *file, const char *name);

char *build_id_to_hex(Bytes id);
