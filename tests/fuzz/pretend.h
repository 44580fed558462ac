/* A process that exists only in a fuzzer's input. This file takes the place of the C library's
 * process_vm_readv() and open(), so that simmer's readers run unchanged and meet nothing real. */
#pragma once
#include "record/symbols/cursor.h"
#include "record/unwind/unwind.h"

#include <errno.h>
#include <glib.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* No real task has this id. The input is the memory at PRETEND_BASE, with zeroes up to the page
 * boundary after it and for a page before. It is seen again at PRETEND_COPY. */
enum { PRETEND_PID = 0x7f000000, PRETEND_BASE = 0x10000, PRETEND_COPY = 0x20000 };
enum { PRETEND_PAGE = 4096, PRETEND_MOST_BYTES = 0x8000, PRETEND_STACK = 0x80000 };

static struct {
    uint8_t memory[PRETEND_PAGE + PRETEND_MOST_BYTES];
    size_t memory_size;
    /* What any file under /proc or /sys holds, unless it lists mappings and `maps` is set. Outside
     * pretend_begin() and pretend_end(), the files are the real ones. */
    Bytes file;
    const char *maps;
} pretend;

static inline void pretend_begin(const uint8_t *data, size_t size)
{
    size_t used = MIN(size, PRETEND_MOST_BYTES);
    pretend.memory_size = (used / PRETEND_PAGE + 1 + (used % PRETEND_PAGE > 0)) * PRETEND_PAGE;
    memset(pretend.memory, 0, pretend.memory_size);
    memcpy(pretend.memory + PRETEND_PAGE, data, used);
    pretend.file = (Bytes){data, size};
}

static inline void pretend_end(void)
{
    pretend.file = (Bytes){0};
}

/* A descriptor of a new file that holds `bytes`. */
static inline int pretend_make_file(Bytes bytes)
{
    int fd = memfd_create("pretend", MFD_CLOEXEC);
    g_assert_cmpint(pwrite(fd, bytes.data, bytes.size, 0), ==, bytes.size);
    return fd;
}

int open(const char *path, int flags, ...);
int open(const char *path, int flags, ...)
{
    if (pretend.file.data && (g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/")))
        return pretend_make_file(pretend.maps && g_str_has_suffix(path, "/maps")
                                     ? (Bytes){(const uint8_t *)pretend.maps, strlen(pretend.maps)}
                                     : pretend.file);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & (O_CREAT | __O_TMPFILE) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* GLib calls it by this name. */
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t process_vm_readv(pid_t pid, const struct iovec *ours, unsigned long our_count,
                         const struct iovec *theirs, unsigned long their_count,
                         G_GNUC_UNUSED unsigned long flags)
{
    g_assert(pid == PRETEND_PID && (our_count == 1 || our_count == their_count));
    size_t total = 0;
    for (size_t i = 0; i < their_count; i++) {
        uint64_t address = (uintptr_t)theirs[i].iov_base;
        uint64_t at = address - (address < PRETEND_COPY ? PRETEND_BASE : PRETEND_COPY);
        at += PRETEND_PAGE;
        size_t size =
            at < pretend.memory_size ? MIN(theirs[i].iov_len, pretend.memory_size - at) : 0;
        if (size > 0)
            memcpy(our_count == 1 ? (uint8_t *)ours->iov_base + total : ours[i].iov_base,
                   pretend.memory + at, size);
        total += size;
        if (size < theirs[i].iov_len)
            break;
    }
    errno = EFAULT;
    return total ? (ssize_t)total : -1;
}

enum { PRETEND_FRAMES = 6, PRETEND_REGISTERS = 17, PRETEND_STACK_WORDS = 40 };

/* The last bytes of an input are a sample of the process. */
typedef struct {
    uint8_t choices; /* each target's own */
    uint8_t ending, frame_count, missing_bytes;
    struct {
        uint16_t at;
        uint8_t flipped, unused;
    } changes[3]; /* that the process goes on to make to its memory */
    struct {
        uint32_t address;
        uint8_t site, words, fp_word, is_from_chain;
    } frames[PRETEND_FRAMES];
    uint64_t registers[PRETEND_REGISTERS];
    uint64_t stack[PRETEND_STACK_WORDS]; /* from PRETEND_STACK up */
} PretendSample;

static inline PretendSample pretend_take_sample(const uint8_t *data, size_t size)
{
    PretendSample sample = {0};
    size_t used = MIN(size, sizeof sample);
    memcpy(&sample, data + size - used, used);
    return sample;
}

/* It points into `sample`. The stack's copy ends where that does, so a read past it is caught. */
static inline PerfRecord pretend_make_record(const PretendSample *sample, uint64_t time_ns)
{
    return (PerfRecord){.type = PERF_RECORD_SAMPLE,
                        .time_ns = time_ns,
                        .pid = PRETEND_PID,
                        .tid = PRETEND_PID,
                        .sample = {.period = 1000000,
                                   .abi = PERF_SAMPLE_REGS_ABI_64,
                                   .registers = sample->registers,
                                   .stack = (const uint8_t *)sample->stack + sample->missing_bytes,
                                   .stack_size = sizeof sample->stack - sample->missing_bytes,
                                   .stack_room = sizeof sample->stack}};
}

/* Makes up what unwinding the sample would give. */
static inline const UnwindStack *pretend_make_walk(const PretendSample *sample)
{
    static UnwindStack walk;
    walk.ending = sample->ending % (UNWIND_FOREIGN + 1);
    walk.copy_end = PRETEND_STACK + sizeof sample->stack - sample->missing_bytes;
    walk.count = 1 + sample->frame_count % PRETEND_FRAMES;
    uint64_t sp = PRETEND_STACK;
    for (size_t i = 0; i < walk.count; i++) {
        sp = i > 0 && (sp == 0 || sample->frames[i].is_from_chain) ? 0 : sp;
        walk.sites[i] = 1 + sample->frames[i].site;
        walk.addresses[i] = sample->frames[i].address;
        walk.strides[i] = (UnwindStride){sp, PRETEND_STACK + 8UL * sample->frames[i].fp_word};
        sp += sp ? 8UL * sample->frames[i].words : 0;
    }
    return &walk;
}

static inline void pretend_run_on(const PretendSample *sample)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sample->changes); i++)
        pretend.memory[PRETEND_PAGE + sample->changes[i].at % PRETEND_MOST_BYTES] ^=
            sample->changes[i].flipped;
}
