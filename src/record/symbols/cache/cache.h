/* Keeps what was worked out from debug info for later launches, in a folder that only this user can
 * read. docs/cache.md describes it.
 *
 * An entry is some bytes under a key, which must say all that they depend on. Any entry may be
 * missing, cut short or damaged at any time, so every block is checked as it is read, and no
 * failure is an error. Any thread may call these. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LARGEST_ENTRY = 32 << 20, CACHE_MOST_BYTES = 256 << 20 };

typedef struct CacheEntry CacheEntry;

/* False if it is turned off, or has no folder that is safe to use. */
bool cache_is_on(void);

/* NULL if there is none. */
CacheEntry *cache_open(const char *key);
void cache_close(CacheEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheEntry, cache_close)

size_t cache_size(const CacheEntry *entry);
/* False if those bytes are damaged, and the entry is then deleted; or if they are past its end. */
bool cache_read(CacheEntry *entry, size_t offset, void *to, size_t size);

/* Fills `to` with the next `size` bytes of a new entry. */
typedef bool CacheSource(void *context, uint8_t *to, size_t size);
/* Replaces any entry with this key, and deletes the least recently used if room is short. */
bool cache_write(const char *key, size_t size, CacheSource *source, void *context);

/* The same for whole arrays of plain values. Loading gives NULL unless all of one is there. */
GArray *cache_load_array(const char *key, size_t element_size);
void cache_store_array(const char *key, GArray *array);
