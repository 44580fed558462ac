#include "record/symbols/elf/elf_file.h"

#include "base/each.h"
#include "record/symbols/cache/cache.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <isa-l/crc64.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A copy outlasts a rewrite, and up to this size takes no more memory than a mapping. */
    LARGEST_COPIED = 64 * 1024,
    /* The start of a file holds its segments and build id, and the end its sections. */
    WITNESS_SIZE = 1024,
};

/* Reading a mapped page that its file no longer has raises SIGBUS. Put zeros there and go on. */
static void replace_lost_page(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    size_t page_size = getpagesize();
    char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
    if (info->si_code != BUS_ADRERR ||
        mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void survive_truncation(void)
{
    struct sigaction action = {.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

/* libelf wants this before any other call, from whichever thread. */
__attribute__((constructor)) static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

char *build_id_to_hex(Bytes id)
{
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < id.size; i++)
        g_string_append_printf(hex, "%02x", id.data[i]);
    return g_string_free(hex, FALSE);
}

static bool read_headers(ElfFile *file)
{
    int byte_order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
    if (!gelf_getehdr(file->elf, &file->header) || file->header.e_ident[EI_DATA] != byte_order)
        return false;
    file->bytes.data = (const uint8_t *)elf_rawfile(file->elf, &file->bytes.size);
    if (!file->bytes.data)
        return false;

    GElf_Phdr segment;
    for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++)
        g_array_append_val(file->segments, segment);

    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (id_size > 0)
        file->build_id = build_id_to_hex((Bytes){id, id_size});

    size_t size = MIN(file->bytes.size, WITNESS_SIZE);
    file->head = g_bytes_new(file->bytes.data, size);
    file->tail = g_bytes_new(file->bytes.data + file->bytes.size - size, size);
    return true;
}

static ElfFile *elf_file_new(Elf *elf, void *owned, const char *path)
{
    g_autoptr(ElfFile) file = g_new(ElfFile, 1);
    *file = (ElfFile){.elf = elf, .owned = owned, .path = g_strdup(path)};
    file->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    return read_headers(file) ? g_steal_pointer(&file) : NULL;
}

ElfFile *elf_file_from_memory(void *bytes, size_t size, const char *path)
{
    return elf_file_new(elf_memory(bytes, size), bytes, path);
}

enum { MOST_SUMMED = 64 << 20 }; /* as a launch that needs little of a file must not read much */

struct ElfIdentity {
    GString *text;
    bool needs_checksum, is_decided, is_known;
};

/* A build id can be forced, and a size and a modification time kept, but only the kernel sets the
 * time of a change. That time comes from a coarse clock, so a file that has only just changed could
 * change again unseen. One with no nanoseconds, as in FAT, squashfs or a machine's image, may have
 * been made up: then only the contents can tell. */
static ElfIdentity *identify(const ElfFile *file, const struct stat *status)
{
    enum { SETTLED_US = 100000 };
    int64_t changed_us = status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
    bool is_coarse = status->st_ctim.tv_nsec % 10000000 == 0;
    if (g_get_real_time() - changed_us < SETTLED_US || (is_coarse && status->st_size > MOST_SUMMED))
        return NULL;
    ElfIdentity identity = {g_string_new(NULL), is_coarse};
    g_string_printf(identity.text, "%s %ju %jd %jd.%ld %jd.%ld %x %x", file->build_id ?: "-",
                    (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                    (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                    (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
                    g_bytes_hash(file->head), g_bytes_hash(file->tail));
    return g_memdup2(&identity, sizeof identity);
}

static uint64_t sum_contents(const ElfFile *file)
{
    enum { BYTES_AT_ONCE = 1 << 20 };
    uint64_t sum = 0;
    for (size_t at = 0; at < file->bytes.size; at += BYTES_AT_ONCE) {
        sum =
            crc64_ecma_refl(sum, file->bytes.data + at, MIN(BYTES_AT_ONCE, file->bytes.size - at));
        elf_file_release_pages(file);
    }
    return sum;
}

/* Filling the cache costs a launch about a tenth more, and most builds are launched only once. So
 * the first launch of a file leaves only an empty entry, to say that it was seen. */
static bool was_seen_before(const char *identity)
{
    g_autoptr(CacheEntry) mark = cache_open(identity);
    if (!mark) {
        g_autoptr(GArray) nothing = g_array_new(false, false, 1);
        cache_store_array(identity, nothing);
    }
    return mark != NULL;
}

const char *elf_file_identity(const ElfFile *file)
{
    ElfIdentity *identity = cache_is_on() ? file->identity : NULL;
    if (identity && !identity->is_decided) {
        identity->is_decided = true;
        identity->is_known = was_seen_before(identity->text->str);
        if (identity->is_known && identity->needs_checksum)
            g_string_append_printf(identity->text, " %" G_GINT64_MODIFIER "x", sum_contents(file));
    }
    return identity && identity->is_known ? identity->text->str : NULL;
}

ElfFile *elf_file_from_descriptor(int descriptor, const char *path)
{
    struct stat status;
    char magic[SELFMAG];
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        pread(descriptor, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return NULL;
    ElfFile *file;
    if (status.st_size <= LARGEST_COPIED) {
        void *copy = g_malloc(status.st_size);
        ssize_t size = pread(descriptor, copy, status.st_size, 0);
        file = elf_file_from_memory(copy, MAX(size, 0), path);
    } else {
        survive_truncation();
        if ((file = elf_file_new(elf_begin(descriptor, ELF_C_READ_MMAP, NULL), NULL, path)))
            elf_cntl(file->elf, ELF_C_FDDONE);
    }
    if (!file)
        return NULL;
    file->modified = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
    file->identity = identify(file, &status);
    return file;
}

ElfFile *elf_file_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return NULL;
    ElfFile *file = elf_file_from_descriptor(descriptor, path);
    close(descriptor);
    return file;
}

void elf_file_free(ElfFile *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    g_array_unref(file->segments);
    g_bytes_unref(file->head);
    g_bytes_unref(file->tail);
    g_free(file->path);
    g_free(file->build_id);
    if (file->identity)
        g_string_free(file->identity->text, true);
    g_free(file->identity);
    g_free(file->owned);
    g_free(file);
}

bool elf_file_is_intact(const ElfFile *file)
{
    size_t size;
    const void *head = g_bytes_get_data(file->head, &size);
    const void *tail = g_bytes_get_data(file->tail, NULL);
    return memcmp(head, file->bytes.data, size) == 0 &&
           memcmp(tail, file->bytes.data + file->bytes.size - size, size) == 0;
}

char *elf_file_cache_key(const ElfFile *file, const char *what, uint64_t number)
{
    /* Another build of simmer may spell a name, or lay out an entry, in another way. */
    struct stat own;
    const char *identity = elf_file_identity(file);
    if (!identity || stat("/proc/self/exe", &own) != 0)
        return NULL;
    return g_strdup_printf("simmer " SIMMER_VERSION " %jd %jd, %s, %s %ju", (intmax_t)own.st_size,
                           (intmax_t)own.st_mtime, identity, what, (uintmax_t)number);
}

void elf_file_release_pages(const ElfFile *file)
{
    if (!file->owned)
        madvise((void *)file->bytes.data, file->bytes.size, MADV_DONTNEED);
}

size_t elf_file_word_size(const ElfFile *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

bool elf_file_address(const ElfFile *file, uint64_t offset, uint64_t *address)
{
    EACH (const GElf_Phdr, segment, file->segments) {
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

Bytes elf_file_bytes_at(const ElfFile *file, uint64_t address)
{
    EACH (const GElf_Phdr, segment, file->segments)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return bytes_from(bytes_slice(file->bytes, segment->p_offset, segment->p_filesz),
                              address - segment->p_vaddr);
    return (Bytes){0};
}

const GElf_Phdr *elf_file_segment(const ElfFile *file, uint32_t type)
{
    for (size_t i = 0; i < file->segments->len; i++)
        if (g_array_index(file->segments, GElf_Phdr, i).p_type == type)
            return &g_array_index(file->segments, GElf_Phdr, i);
    return NULL;
}

bool elf_file_next_section(const ElfFile *file, ElfSection *section)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return false;
    while ((section->handle = elf_nextscn(file->elf, section->handle))) {
        GElf_Shdr *header = &section->header;
        if (!gelf_getshdr(section->handle, header) || header->sh_type == SHT_NOBITS)
            continue;
        section->name = elf_strptr(file->elf, names, header->sh_name);
        section->bytes = bytes_slice(file->bytes, header->sh_offset, header->sh_size);
        if (section->name && section->bytes.size)
            return true;
    }
    return false;
}

ElfSection elf_file_section(const ElfFile *file, const char *name)
{
    for (ElfSection section = {0}; elf_file_next_section(file, &section);)
        if (strcmp(section.name, name) == 0 ||
            (g_str_has_prefix(section.name, ".zdebug") && strcmp(section.name + 2, name + 1) == 0))
            return section;
    return (ElfSection){0};
}

bool elf_file_has_section(const ElfFile *file, const char *name)
{
    return elf_file_section(file, name).handle != NULL;
}
