#include "record/symbols/elf/inflater.h"

#include "record/symbols/cache/cache.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

/* The values of ch_type. Older <elf.h> lack the one for zstd. */
typedef enum { PACKED_NOT, PACKED_ZLIB, PACKED_ZSTD } Packing;

enum {
    ZDEBUG_HEADER_SIZE = 12, /* "ZLIB", then the size in 8 big-endian bytes */
    HIGHEST_RATIO = 1032,    /* all that zlib can do, and far more than debug info gives zstd */
    SCRATCH_SIZE = 256 << 10,
};

struct Inflater {
    Packing packing;
    Bytes input; /* what is left of it */
    size_t size;
    struct inflate_state *zlib; /* ISA-L's, which is twice as fast as zlib's own */
    ZSTD_DStream *zstd;
    uint8_t *scratch;   /* takes what is passed over */
    CacheEntry *cached; /* stands in for all of that, until it turns out to be damaged */
    size_t cached_at;
};

bool section_is_compressed(const ElfSection *section)
{
    return section->handle && ((section->header.sh_flags & SHF_COMPRESSED) ||
                               g_str_has_prefix(section->name, ".zdebug"));
}

static bool read_header(Inflater *inflater, const ElfSection *section)
{
    GElf_Chdr header = {.ch_type = PACKED_NOT, .ch_size = section->bytes.size};
    size_t header_size = 0;
    if (section->header.sh_flags & SHF_COMPRESSED) {
        if (!gelf_getchdr(section->handle, &header))
            return false;
        bool narrow = elf32_getshdr(section->handle) != NULL;
        header_size = narrow ? sizeof(Elf32_Chdr) : sizeof(Elf64_Chdr);
    } else if (section_is_compressed(section)) {
        uint64_t size = bytes_unsigned(section->bytes, 4, 8);
        header = (GElf_Chdr){.ch_type = PACKED_ZLIB, .ch_size = GUINT64_FROM_BE(size)};
        header_size = ZDEBUG_HEADER_SIZE;
    }
    inflater->packing = header.ch_type;
    inflater->size = header.ch_size;
    inflater->input = bytes_from(section->bytes, header_size);
    return inflater->size / HIGHEST_RATIO <= inflater->input.size;
}

static bool start(Inflater *inflater)
{
    switch (inflater->packing) {
    case PACKED_NOT:
        return inflater->size <= inflater->input.size;
    case PACKED_ZLIB:
        inflater->zlib = g_new(struct inflate_state, 1);
        isal_inflate_init(inflater->zlib);
        inflater->zlib->crc_flag = ISAL_ZLIB;
        return true;
    case PACKED_ZSTD:
        inflater->zstd = ZSTD_createDStream();
        return inflater->zstd != NULL;
    }
    return false;
}

Inflater *inflater_new(const ElfSection *section)
{
    g_autoptr(Inflater) inflater = g_new0(Inflater, 1);
    if (!section->handle || !read_header(inflater, section) || !start(inflater))
        return NULL;
    return g_steal_pointer(&inflater);
}

void inflater_free(Inflater *inflater)
{
    if (!inflater)
        return;
    cache_close(inflater->cached);
    g_free(inflater->scratch);
    g_free(inflater->zlib);
    ZSTD_freeDStream(inflater->zstd);
    g_free(inflater);
}

size_t inflater_size(const Inflater *inflater)
{
    return inflater->size;
}

typedef struct {
    size_t consumed, produced;
} Progress;

static Progress step_zlib(Inflater *inflater, uint8_t *output, size_t room)
{
    struct inflate_state *zlib = inflater->zlib;
    zlib->next_in = (uint8_t *)inflater->input.data;
    zlib->avail_in = MIN(inflater->input.size, UINT_MAX);
    zlib->next_out = output;
    zlib->avail_out = MIN(room, UINT_MAX);
    if (isal_inflate(zlib) != ISAL_DECOMP_OK)
        return (Progress){0};
    return (Progress){zlib->next_in - inflater->input.data, zlib->next_out - output};
}

static Progress step_zstd(Inflater *inflater, uint8_t *output, size_t room)
{
    ZSTD_inBuffer in = {inflater->input.data, inflater->input.size};
    ZSTD_outBuffer out = {output, room};
    if (ZSTD_isError(ZSTD_decompressStream(inflater->zstd, &out, &in)))
        return (Progress){0};
    return (Progress){in.pos, out.pos};
}

static Progress step(Inflater *inflater, uint8_t *output, size_t room)
{
    if (inflater->packing == PACKED_ZLIB)
        return step_zlib(inflater, output, room);
    if (inflater->packing == PACKED_ZSTD)
        return step_zstd(inflater, output, room);
    if (inflater->input.size < room)
        return (Progress){0};
    memcpy(output, inflater->input.data, room);
    return (Progress){room, room};
}

static bool unpack(Inflater *inflater, uint8_t *to, size_t size)
{
    if (!to && !inflater->scratch)
        inflater->scratch = g_malloc(SCRATCH_SIZE);
    for (size_t done = 0; done < size;) {
        Progress progress = to ? step(inflater, to + done, size - done)
                               : step(inflater, inflater->scratch, MIN(size - done, SCRATCH_SIZE));
        if (!progress.consumed && !progress.produced)
            return false;
        inflater->input = bytes_from(inflater->input, progress.consumed);
        done += progress.produced;
    }
    return true;
}

bool inflater_read(Inflater *inflater, uint8_t *to, size_t size)
{
    size_t at = inflater->cached_at;
    if (!inflater->cached)
        return unpack(inflater, to, size);
    if (size > inflater->size - at)
        return false;
    inflater->cached_at += size;
    if (!to || cache_read(inflater->cached, at, to, size))
        return true;
    g_clear_pointer(&inflater->cached, cache_close);
    return unpack(inflater, NULL, at) && unpack(inflater, to, size);
}

static bool unpack_for_cache(void *inflater, uint8_t *to, size_t size)
{
    return unpack(inflater, to, size);
}

Inflater *inflater_new_cached(const ElfFile *file, const ElfSection *section)
{
    enum { SMALLEST_WORTH_KEEPING = 64 << 10 };
    Inflater *inflater = inflater_new(section);
    if (!inflater || inflater->packing == PACKED_NOT || inflater->size < SMALLEST_WORTH_KEEPING)
        return inflater;
    g_autofree char *key = elf_file_cache_key(file, section->name, 0);
    if (key && !(inflater->cached = cache_open(key))) {
        g_autoptr(Inflater) whole = inflater_new(section);
        if (whole && cache_write(key, whole->size, unpack_for_cache, whole))
            inflater->cached = cache_open(key);
    }
    return inflater;
}

uint8_t *section_contents(const ElfSection *section, Bytes *contents)
{
    *contents = section_is_compressed(section) ? (Bytes){0} : section->bytes;
    g_autoptr(Inflater) inflater = section_is_compressed(section) ? inflater_new(section) : NULL;
    uint8_t *inflated = inflater ? g_try_malloc(inflater->size) : NULL;
    if (inflated && inflater_read(inflater, inflated, inflater->size))
        *contents = (Bytes){inflated, inflater->size};
    return inflated;
}
