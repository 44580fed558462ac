/* What a module's debug info said about each address that earlier launches sampled. Most of a
 * launch's addresses are among those, and need no debug info to be read. */
#pragma once
#include "record/symbols/source_file.h"

/* A function at an address, and its line there. */
typedef struct {
    const char *name; /* or NULL */
    CodeLine line;
} KnownCall;

typedef struct KnownCalls KnownCalls;

/* No code is this high. From here on, an address stands for the entry of .debug_info at that
 * offset, and gives only its name. */
#define KNOWN_ENTRIES (UINT64_C(1) << 62)

/* Those in the cache under `key`. With a NULL key there are none, and none are added. */
KnownCalls *known_calls_load(const char *key);
/* The same from an entry's bytes, which it takes. Any bytes are safe. */
KnownCalls *known_calls_parse(const char *key, GArray *bytes);
void known_calls_free(KnownCalls *known);

/* Gives the function at `address` and then those inlined there, and returns their number: 0 if the
 * address is not known. `room` is at least 1. They live as long as `known`. */
size_t known_calls_find(const KnownCalls *known, uint64_t address, KnownCall *calls, size_t room);
bool known_calls_have(const KnownCalls *known, uint64_t address);

/* Notes an address for known_calls_store(). Its names and files must live until then. */
void known_calls_add(KnownCalls *known, uint64_t address, const KnownCall *calls, size_t count);
/* The bytes of an entry with all that were known and all that were added. */
GArray *known_calls_pack(const KnownCalls *known);
/* Puts those in the cache, if enough were added to be worth writing them all again. */
void known_calls_store(const KnownCalls *known);
