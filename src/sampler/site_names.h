/* The functions at sites in files and in the kernel. */
#pragma once
#include "sampler/sites.h"
#include "symbols/kernel.h"

/* The strings live as long as the modules and the kernel's symbols. */
typedef struct {
    const char *function; /* NULL for a site that is neither in a file nor in the kernel */
    bool unnamed;
    uint8_t inlined_count;
    const char **inlined; /* outermost first */
} SiteName;

/* Each appends to `names` (of SiteName, by id) those of the sites that it does not have yet. */

/* By symbol tables alone, on this thread. */
void site_names_add_functions(GArray *names, const Sites *sites, KernelSymbols *kernel);
/* With inlined functions, and on all cores. */
void site_names_add_inlined(GArray *names, const Sites *sites, KernelSymbols *kernel);

GArray *site_names_new(void);
