/* Finds the frame description entry (FDE) for an address in .eh_frame or .debug_frame.
 * An FDE covers one function, and takes its first rules from a common entry (CIE). */
#pragma once
#include "record/symbols/cursor.h"

#include <glib.h>

typedef struct {
    Bytes bytes;
    uint64_t address; /* of the bytes, for pc-relative values */
    size_t word_size;
    bool is_debug_frame;
} FrameSection;

typedef struct {
    uint64_t start, end; /* of the code */
    Bytes cie, body;     /* each entry, less its length and its id */
    uint64_t body_address;
    uint64_t code_alignment;                /* the unit in which its instructions count code */
    Bytes first_instructions, instructions; /* within `cie`, and within `body` */
} Fde;

/* The linker's sorted table of the FDEs, .eh_frame_hdr. */
typedef struct {
    uint64_t address;
    uint64_t eh_frame_address;
    Bytes entries; /* empty if the linker left them out */
} FdeDirectory;

bool fde_directory_read(Bytes bytes, uint64_t address, size_t word_size, FdeDirectory *directory);
bool fde_find_in_directory(const FrameSection *section, const FdeDirectory *directory,
                           uint64_t address, Fde *fde);

/* For a section with no directory: one pass over it, which gives sorted ranges (see ranges.h). */
GArray *fde_index(const FrameSection *section);
bool fde_find_in_index(const FrameSection *section, const GArray *index, uint64_t address,
                       Fde *fde);
