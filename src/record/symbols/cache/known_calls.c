/* An entry is the sizes of its four parts, and then the parts, each padded to eight bytes. It is
 * used as it lies in memory, so loading takes no longer than reading. */
#include "record/symbols/cache/known_calls.h"

#include "base/each.h"
#include "base/search.h"
#include "data/profile/id_map.h"
#include "flame/hash.h"
#include "record/symbols/cache/cache.h"

enum { PLACES, CALLS, FILES, NAMES, PARTS };
enum { ALIGNMENT = 8, NONE = UINT32_MAX };

/* These ascend by address. */
typedef struct {
    uint64_t address;
    uint32_t first_call, count;
} Place;

typedef struct {
    uint32_t name, file; /* the offsets of a string and of a SourceFile, or NONE */
    uint32_t line;
} PackedCall;

struct KnownCalls {
    char *key;
    GArray *bytes;
    Bytes parts[PARTS];
    GArray *new_places, *new_calls; /* of Place, and of KnownCall */
};

static size_t align(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool ends_in_nul(Bytes part)
{
    return part.size == 0 || part.data[part.size - 1] == '\0';
}

KnownCalls *known_calls_parse(const char *key, GArray *bytes)
{
    KnownCalls *known = g_new(KnownCalls, 1);
    *known =
        (KnownCalls){g_strdup(key), bytes, .new_places = g_array_new(false, false, sizeof(Place)),
                     .new_calls = g_array_new(false, false, sizeof(KnownCall))};
    Cursor sizes = {{(const uint8_t *)bytes->data, bytes->len}};
    Cursor parts = {sizes.bytes, PARTS * sizeof(uint64_t)};
    for (size_t i = 0; i < PARTS; i++) {
        known->parts[i] = cursor_bytes(&parts, cursor_unsigned(&sizes, sizeof(uint64_t)));
        parts.at = align(parts.at);
    }
    if (parts.failed || known->parts[PLACES].size % sizeof(Place) ||
        known->parts[CALLS].size % sizeof(PackedCall) || known->parts[FILES].size % ALIGNMENT ||
        !ends_in_nul(known->parts[FILES]) || !ends_in_nul(known->parts[NAMES]))
        memset(known->parts, 0, sizeof known->parts);
    return known;
}

KnownCalls *known_calls_load(const char *key)
{
    GArray *bytes = key ? cache_load_array(key, 1) : NULL;
    return known_calls_parse(key, bytes ?: g_array_new(false, false, 1));
}

void known_calls_free(KnownCalls *known)
{
    if (!known)
        return;
    g_array_unref(known->bytes);
    g_array_unref(known->new_places);
    g_array_unref(known->new_calls);
    g_free(known->key);
    g_free(known);
}

static const Place *find_place(const KnownCalls *known, uint64_t address)
{
    const Place *places = (const Place *)known->parts[PLACES].data;
    size_t count = known->parts[PLACES].size / sizeof *places;
    size_t index = COUNT_LEADING(i, count, places[i].address < address);
    if (index == count || places[index].address != address || places[index].count == 0)
        return NULL;
    size_t end = (size_t)places[index].first_call + places[index].count;
    return end <= known->parts[CALLS].size / sizeof(PackedCall) ? &places[index] : NULL;
}

bool known_calls_have(const KnownCalls *known, uint64_t address)
{
    return find_place(known, address) != NULL;
}

static const SourceFile *file_at(Bytes files, size_t offset)
{
    bool fits = offset % ALIGNMENT == 0 && offset + sizeof(SourceFile) < files.size;
    return fits ? (const SourceFile *)(files.data + offset) : NULL;
}

size_t known_calls_find(const KnownCalls *known, uint64_t address, KnownCall *calls, size_t room)
{
    const Place *place = find_place(known, address);
    size_t count = place ? MIN(place->count, room) : 0;
    for (size_t i = 0; i < count; i++) {
        const PackedCall *call =
            (const PackedCall *)known->parts[CALLS].data + place->first_call + i;
        calls[i] = (KnownCall){(const char *)bytes_from(known->parts[NAMES], call->name).data,
                               {file_at(known->parts[FILES], call->file), call->line}};
    }
    return count;
}

void known_calls_add(KnownCalls *known, uint64_t address, const KnownCall *calls, size_t count)
{
    if (!known->key)
        return;
    g_array_append_val(known->new_places, ((Place){address, known->new_calls->len, count}));
    g_array_append_vals(known->new_calls, calls, count);
}

/* A part of texts, each stored once. Every text has `head` bytes of numbers before it. */
typedef struct {
    GString *bytes;
    size_t head, alignment;
    IdMap by_hash, by_address; /* offsets plus one */
} Pool;

static size_t measure_item(const Pool *pool, const char *item)
{
    return pool->head + strlen(item + pool->head) + 1;
}

static size_t pad_item(const Pool *pool, size_t size)
{
    return (size + pool->alignment - 1) / pool->alignment * pool->alignment;
}

static Pool make_pool(GString *bytes, size_t head, size_t alignment)
{
    Pool pool = {bytes, head, alignment};
    for (size_t at = 0, size; at + head < bytes->len; at += pad_item(&pool, size)) {
        size = measure_item(&pool, bytes->str + at);
        *id_map_slot(&pool.by_hash, hash_bytes(bytes->str + at, size)) = at + 1;
    }
    return pool;
}

static void pad(GString *bytes, size_t size)
{
    while (bytes->len < size)
        g_string_append_c(bytes, '\0');
}

static uint32_t intern_item(Pool *pool, const void *item)
{
    if (!item)
        return NONE;
    uint32_t *seen = id_map_slot(&pool->by_address, (uintptr_t)item);
    if (*seen)
        return *seen - 1;
    size_t size = measure_item(pool, item), end = pool->bytes->len;
    uint32_t *alike = id_map_slot(&pool->by_hash, hash_bytes(item, size));
    if (!*alike || *alike - 1 + size > end ||
        memcmp(pool->bytes->str + *alike - 1, item, size) != 0) {
        *alike = end + 1;
        pad(g_string_append_len(pool->bytes, item, (gssize)size), end + pad_item(pool, size));
    }
    *seen = *alike;
    return *seen - 1;
}

static int compare_places(const void *left, const void *right)
{
    const Place *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

GArray *known_calls_pack(const KnownCalls *known)
{
    GString *parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        parts[i] =
            g_string_new_len((const char *)known->parts[i].data, (gssize)known->parts[i].size);
    EACH (const Place, place, known->new_places) {
        Place moved = *place;
        moved.first_call += known->parts[CALLS].size / sizeof(PackedCall);
        g_string_append_len(parts[PLACES], (const char *)&moved, sizeof moved);
    }
    qsort(parts[PLACES]->str, parts[PLACES]->len / sizeof(Place), sizeof(Place), compare_places);
    Pool pools[] = {make_pool(parts[NAMES], 0, 1),
                    make_pool(parts[FILES], sizeof(SourceFile), ALIGNMENT)};
    EACH (const KnownCall, call, known->new_calls) {
        PackedCall numbers = {intern_item(&pools[0], call->name),
                              intern_item(&pools[1], call->line.file), call->line.line};
        g_string_append_len(parts[CALLS], (const char *)&numbers, sizeof numbers);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++) {
        id_map_clear(&pools[i].by_hash);
        id_map_clear(&pools[i].by_address);
    }
    GArray *packed = g_array_new(false, false, 1);
    for (size_t i = 0; i < PARTS; i++)
        g_array_append_vals(packed, &(uint64_t){parts[i]->len}, sizeof(uint64_t));
    for (size_t i = 0; i < PARTS; i++) {
        pad(parts[i], align(parts[i]->len));
        g_array_append_vals(packed, parts[i]->str, parts[i]->len);
        g_string_free(parts[i], true);
    }
    return packed;
}

void known_calls_store(const KnownCalls *known)
{
    enum { BYTES_WORTH_AN_ADDRESS = 2048 };
    if (known->new_places->len == 0 ||
        known->new_places->len < known->bytes->len / BYTES_WORTH_AN_ADDRESS)
        return;
    g_autoptr(GArray) packed = known_calls_pack(known);
    cache_store_array(known->key, packed);
}
