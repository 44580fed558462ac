#include "convert/looks.h"

#include <string.h>

typedef struct {
    const char *start, *looks;
} Signature;

#define PERF_DATA "a binary perf.data file; run 'perf script -i FILE | simmer flame'"
#define UTF_16 "UTF-16 text; convert it with 'iconv -f UTF-16 -t UTF-8'"

static const Signature BINARY[] = {
    {"PERFILE2", PERF_DATA},
    {"2ELIFREP", PERF_DATA},
    {"\xff\xfe", UTF_16},
    {"\xfe\xff", UTF_16},
    {"\177ELF", "a program; to profile it, use 'simmer run'"},
    {"\x28\xb5\x2f\xfd", "zstd data; unpack it with 'zstd -dc'"},
    {"\3757zXZ", "xz data; unpack it with 'xz -dc'"},
    {"BZh9", "bzip2 data; unpack it with 'bzip2 -dc'"},
    {"PK\3\4", "a zip archive; unpack it first"},
    {NULL},
};

#define MARKUP "an SVG picture or a web page; give the stacks that it was made from"
#define JSON "JSON, not folded stacks or the output of 'perf script'"

static const Signature STRUCTURED[] = {
    {"<?xml", MARKUP},
    {"<svg ", MARKUP},
    {"<!DOCTYPE", MARKUP},
    {"<html", MARKUP},
    {"{\"t\":", "a latency trace; use 'simmer latency'"},
    {"{\"", JSON},
    {"[{\"", JSON},
    {"{\n", JSON},
    {NULL},
};

/* Other profilers' text. Some of its lines end in a number, and would pass for stacks. */
static const Signature REPORTS[] = {
    {"# Event count (approx.):", "the output of 'perf report'; give that of 'perf script'"},
    {" Performance counter stats for ",
     "the output of 'perf stat', which has no stacks; use 'perf record -g', then 'perf script'"},
    {"@[\n", "bpftrace's stacks; fold them into lines such as 'a;b;c 12'"},
    {"CPU     ID     ", "DTrace's stacks; fold them into lines such as 'a;b;c 12'"},
    {NULL},
};

static const char *match_any_line(const Signature *signature, const FlameLines *lines)
{
    size_t length;
    const char *head = flame_lines_head(lines, &length);
    for (; signature->start; signature++) {
        g_autofree char *later = g_strconcat("\n", signature->start, NULL);
        if (g_str_has_prefix(head, signature->start) || strstr(head, later))
            break;
    }
    return signature->looks;
}

static const char *match(const Signature *signature, const FlameLines *lines)
{
    size_t length;
    const char *head = flame_lines_head(lines, &length);
    while (signature->start && !g_str_has_prefix(head, signature->start))
        signature++;
    return signature->looks;
}

const char *looks_like_binary(const FlameLines *lines)
{
    size_t length, controls = 0;
    const char *head = flame_lines_head(lines, &length);
    for (size_t i = 0; i < length; i++)
        controls += (guchar)head[i] < '\t';
    /* One byte in 28 of compressed data is such, and a name in a text file may hold a few. */
    bool binary = controls > 16 && controls > length / 50;
    return match(BINARY, lines) ?: binary ? "binary data, not text" : NULL;
}

const char *looks_like(const FlameLines *lines)
{
    return looks_like_binary(lines) ?: match(STRUCTURED, lines) ?: match_any_line(REPORTS, lines);
}
