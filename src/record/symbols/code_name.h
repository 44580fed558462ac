/* All that a module can say of the code at one address. */
#pragma once
#include "record/symbols/source_file.h"

enum { MODULE_MAX_INLINED = 63 };

/* The strings live as long as the set. */
typedef struct {
    const char *function; /* never NULL */
    bool unnamed;         /* no symbol: `function` is "libx.so+0x1a40", or "[libx.so]" */
    /* Or NULL. Where several functions were folded into this code, their names, ending in NULL.
     * `function` then says that it is one of them. */
    const char *const *folded;
    size_t inlined_count;
    const char *inlined[MODULE_MAX_INLINED]; /* outermost first */
    /* Where the function is in its source, and then each of those inlined. All but the last are at
     * the call of the next. */
    CodeLine lines[1 + MODULE_MAX_INLINED];
} CodeName;
