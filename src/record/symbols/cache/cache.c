/* An entry's file is a row of blocks, each followed by a checksum. That also covers the key, the
 * file's size and the block's place, so a file that is half written or misplaced fails it too. */
#include "record/symbols/cache/cache.h"

#include "base/each.h"
#include "flame/hash.h"

#include <dirent.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 32 << 10, SUM = sizeof(uint32_t), STRIDE = BLOCK + SUM, NAME_LETTERS = 40 };
enum { LEAST_DISK_BYTES = 64 << 10 }; /* counting each file as this much bounds their number */
enum { BYTES_BETWEEN_TRIMS = 2 << 20, SPARE_BYTES = 10 * BYTES_BETWEEN_TRIMS };
#define SUFFIX ".simmer"

struct CacheEntry {
    int file;
    char name[NAME_LETTERS + sizeof SUFFIX];
    size_t size, loaded; /* the number of the block in `block`, plus one */
    uint8_t block[STRIDE];
};

/* Under sudo, HOME may still be another user's, who could not use a folder that root made there. */
static bool would_be_in_own_folder(const char *path)
{
    struct stat status;
    g_autofree char *parent = g_path_get_dirname(path);
    return stat(path, &status) == 0 ? status.st_uid == geteuid() || status.st_mode & S_ISVTX
                                    : !g_str_equal(parent, path) && would_be_in_own_folder(parent);
}

static void *open_folder(G_GNUC_UNUSED void *unused)
{
    const char *chosen = g_getenv("SIMMER_CACHE") ?: "";
    if (g_ascii_strcasecmp(chosen, "off") == 0)
        return GINT_TO_POINTER(-1);
    g_autofree char *path = *chosen
                                ? g_strdup(chosen)
                                : g_build_filename(g_get_user_cache_dir(), "simmer", "names", NULL);
    if (*chosen || would_be_in_own_folder(path))
        g_mkdir_with_parents(path, 0700);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != geteuid() ||
                        status.st_mode & (S_IWGRP | S_IWOTH))) {
        close(folder);
        folder = -1;
    }
    return GINT_TO_POINTER(folder);
}

/* Its descriptor, or -1. */
static int find_folder(void)
{
    static GOnce once = G_ONCE_INIT;
    return GPOINTER_TO_INT(g_once(&once, open_folder, NULL));
}

bool cache_is_on(void)
{
    return find_folder() >= 0;
}

static CacheEntry *open_entry(const char *key, int flags)
{
    if (!cache_is_on())
        return NULL;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    CacheEntry *entry = g_new(CacheEntry, 1);
    g_snprintf(entry->name, sizeof entry->name, "%s" SUFFIX, digest);
    entry->loaded = entry->size = 0;
    if (flags & O_CREAT)
        unlinkat(find_folder(), entry->name, 0);
    entry->file =
        openat(find_folder(), entry->name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (entry->file < 0)
        g_clear_pointer(&entry, g_free);
    return entry;
}

CacheEntry *cache_open(const char *key)
{
    g_autoptr(CacheEntry) entry = open_entry(key, O_RDONLY);
    struct stat status;
    if (!entry || fstat(entry->file, &status) != 0 || status.st_size % STRIDE < SUM)
        return NULL;
    entry->size = status.st_size - SUM * (status.st_size / STRIDE + 1);
    futimens(entry->file, NULL);
    return entry->size <= CACHE_LARGEST_ENTRY ? g_steal_pointer(&entry) : NULL;
}

void cache_close(CacheEntry *entry)
{
    if (entry)
        close(entry->file);
    g_free(entry);
}

size_t cache_size(const CacheEntry *entry)
{
    return entry->size;
}

/* The last block is never full, and may be empty. */
static size_t block_size(const CacheEntry *entry, size_t number)
{
    return MIN(entry->size - number * BLOCK, BLOCK);
}

static uint32_t sum_block(CacheEntry *entry, size_t number)
{
    uint64_t seed = hash_word(hash_word(hash_text(entry->name) + entry->size) + number);
    return crc32_gzip_refl((uint32_t)seed, entry->block, block_size(entry, number));
}

static bool load_block(CacheEntry *entry, size_t number)
{
    if (entry->loaded == number + 1)
        return true;
    size_t size = block_size(entry, number);
    bool is_whole = pread(entry->file, entry->block, size + SUM, (off_t)(number * STRIDE)) ==
                        (ssize_t)(size + SUM) &&
                    memcmp(entry->block + size, &(uint32_t){sum_block(entry, number)}, SUM) == 0;
    entry->loaded = is_whole ? number + 1 : 0;
    if (!is_whole)
        unlinkat(find_folder(), entry->name, 0);
    return is_whole;
}

bool cache_read(CacheEntry *entry, size_t offset, void *to, size_t size)
{
    if (offset > entry->size || size > entry->size - offset)
        return false;
    for (size_t end = offset + size, part; offset < end; offset += part) {
        if (!load_block(entry, offset / BLOCK))
            return false;
        part = MIN(end - offset, BLOCK - offset % BLOCK);
        to = mempcpy(to, entry->block + offset % BLOCK, part);
    }
    return true;
}

typedef struct {
    char name[NAME_LETTERS + sizeof SUFFIX];
    double used;
    uint64_t bytes;
} Listed;

static int newest_first(const void *a, const void *b)
{
    return (((const Listed *)a)->used < ((const Listed *)b)->used) -
           (((const Listed *)a)->used > ((const Listed *)b)->used);
}

/* Only entries are ever deleted, as the user may have chosen a folder that holds other files. */
static void trim_folder(void)
{
    int descriptor = openat(find_folder(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing)
        return;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(Listed));
    for (const struct dirent *each; (each = readdir(listing));) {
        struct stat status;
        if (strspn(each->d_name, "0123456789abcdef") != NAME_LETTERS ||
            !g_str_equal(each->d_name + NAME_LETTERS, SUFFIX) ||
            fstatat(descriptor, each->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        Listed file = {.used =
                           (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec,
                       .bytes = MAX(status.st_size, LEAST_DISK_BYTES)};
        g_strlcpy(file.name, each->d_name, sizeof file.name);
        g_array_append_val(files, file);
    }
    g_array_sort(files, newest_first);
    uint64_t bytes = 0;
    EACH (const Listed, file, files) {
        bytes += file->bytes;
        if (bytes > CACHE_MOST_BYTES - SPARE_BYTES)
            unlinkat(descriptor, file->name, 0);
    }
    closedir(listing);
}

/* Listing the folder costs more than writing a small entry. So it is done once in about so many
 * bytes written, by all launches together, and leaves ten times that much room. */
static void note_growth(size_t size)
{
    if (g_random_int_range(0, BYTES_BETWEEN_TRIMS) < (int)MAX(size, LEAST_DISK_BYTES))
        trim_folder();
}

bool cache_write(const char *key, size_t size, CacheSource *source, void *context)
{
    g_autoptr(CacheEntry) entry =
        size <= CACHE_LARGEST_ENTRY ? open_entry(key, O_WRONLY | O_CREAT | O_EXCL) : NULL;
    if (!entry)
        return false;
    entry->size = size;
    for (size_t number = 0; number <= size / BLOCK; number++) {
        size_t part = block_size(entry, number);
        bool is_filled = source(context, entry->block, part);
        if (is_filled)
            memcpy(entry->block + part, &(uint32_t){sum_block(entry, number)}, SUM);
        if (!is_filled || write(entry->file, entry->block, part + SUM) != (ssize_t)(part + SUM)) {
            unlinkat(find_folder(), entry->name, 0);
            return false;
        }
    }
    note_growth(size);
    return true;
}

GArray *cache_load_array(const char *key, size_t element_size)
{
    g_autoptr(CacheEntry) entry = cache_open(key);
    if (!entry || entry->size % element_size != 0)
        return NULL;
    g_autoptr(GArray) array =
        g_array_set_size(g_array_new(false, false, element_size), entry->size / element_size);
    return cache_read(entry, 0, array->data, entry->size) ? g_steal_pointer(&array) : NULL;
}

static bool give_next(void *context, uint8_t *to, size_t size)
{
    const char **next = context;
    if (size > 0) {
        memcpy(to, *next, size);
        *next += size;
    }
    return true;
}

void cache_store_array(const char *key, GArray *array)
{
    cache_write(key, (size_t)array->len * g_array_get_element_size(array), give_next,
                &(const char *){array->data});
}
