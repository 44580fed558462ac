/* The executable parts of an address space. The kernel reports no unmapping, so a region lasts
 * until another is mapped over it. */
#pragma once
#include "sampler/sites.h"

typedef struct {
    uint64_t start, end;
    uint64_t offset; /* in the file, of `start` */
    CodeFile *file;  /* or NULL */
    bool generated;  /* anonymous, or a file that is not ELF */
} Region;

/* `regions` is an array of Region, in order and without overlap. */

/* Returns whether it overlaps any. */
bool regions_add(GArray *regions, Region region);

/* The region that holds `address`, or NULL. Valid until one is added. */
const Region *regions_find(const GArray *regions, uint64_t address);

/* Where in its file the region has `address`. */
static inline uint64_t region_offset(const Region *region, uint64_t address)
{
    return address - region->start + region->offset;
}
