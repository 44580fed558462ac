/* The inside of a Module, for the files in this folder only, and access to its files: its own, and
 * the debug files that hold what was stripped from it. Each table is made on first use. */
#pragma once
#include "record/symbols/cache/known_calls.h"
#include "record/symbols/debug/debug_search.h"
#include "record/symbols/debug/inlines.h"
#include "record/symbols/debug/line_tables.h"
#include "record/symbols/elf/plt.h"
#include "record/symbols/elf/symbol_table.h"
#include "record/symbols/folding.h"
#include "record/symbols/frames/frame_table.h"
#include "record/symbols/go_table.h"

#define VDSO_NAME "[vdso]"

typedef struct {
    GHashTable *made; /* the rules that come from no frame table, by stack depth */
    FrameTable *eh_frame, *debug_frame;
    bool tried_debug_frame;
} ModuleRules;

typedef struct {
    GStringChunk *text;
    GHashTable *by_symbol; /* a symbol's own spelling, by pointer, to its name */
    GHashTable *foldings;  /* the same, to a Folding or NULL */
    const ElfFile *source; /* of `full` */
    SymbolTable *full, *exported;
    GArray *expected;  /* of uint64_t: the offsets that will be asked about; NULL for any */
    KnownCalls *known; /* NULL unless debug info was sought, and there is some */
    DebugInfo *debug_info;
    Inlines *inlines;
    LineTables *lines;
    GHashTable *go_files; /* a path in Go's table, by pointer, to its SourceFile */
    bool sought_debug_info, tried_debug_info;
} ModuleNames;

/* Why some of a module's frames have no name. */
typedef struct {
    bool was_asked, lacks_shared_part, has_unreadable_debug_info;
    char *mismatch; /* a debug file of another build */
} ModuleTrouble;

typedef struct Module {
    char *path;
    ElfFile *file; /* NULL if it is out of reach or not ELF */
    bool is_out_of_reach;
    DebugPlaces places;

    GPtrArray *companions; /* of ElfFile: all that were opened for this one */
    const ElfFile *debug_file, *shared_debug_file;
    bool searched_locally, searched_everywhere;

    Plt *plt;
    GoTable go;
    bool tried_go, is_go;

    ModuleRules rules;
    ModuleNames names;
    ModuleTrouble trouble;
} Module;

/* Takes over `file`. What `places` points to must outlive the module. */
Module *module_new(const char *path, ElfFile *file, DebugPlaces places);
void module_free(Module *module);

/* False once the file or one of its companions has been rewritten. */
bool module_is_intact(const Module *module);
/* False also if the module has no file that can be trusted. */
bool module_address(const Module *module, uint64_t offset, uint64_t *address);

/* Looks for a debug file under another process's root, which must be done while it lives. */
void module_search_root(Module *module, const char *root);
/* The file with the best symbols and debug info, which may be the module's own. The search is
 * `final` once the launch has ended: only then does it ask debuginfod. */
const ElfFile *module_debug_file(Module *module, bool final);

/* NULL for a module with no Go code. */
const GoTable *module_go_table(Module *module);
const Plt *module_plt(Module *module);
