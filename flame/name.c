#include "flame/name.h"

#include <stdint.h>
#include <string.h>

static const struct {
    const char *suffix, *title;
} KINDS[FLAME_KINDS] = {
    [FLAME_NATIVE] = {"", "native"},   [FLAME_INLINED] = {"_[i]", "inlined"},
    [FLAME_JIT] = {"_[j]", "JIT"},     [FLAME_KERNEL] = {"_[k]", "kernel"},
    [FLAME_WAKER] = {"_[w]", "waker"}, [FLAME_MARKER] = {"", "no stack"},
};

static const char *const MARKERS[] = {"[truncated]", "[kernel]", "[unsampled]", "[unknown]",
                                      "-",           "--",       NULL};

/* XML forbids U+FFFE and U+FFFF, and many readers end a line at U+2028 and U+2029. */
static bool is_printable(gunichar c)
{
    return g_unichar_validate(c) && !g_unichar_iscntrl(c) && c != 0xFFFE && c != 0xFFFF &&
           c != 0x2028 && c != 0x2029;
}

/* A byte that is not printable ASCII has its top bit set as it is, less a space, or plus one. */
static bool are_eight_plain(const char *bytes)
{
    const uint64_t each = UINT64_MAX / 0xff;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word - each * ' ') | (word + each)) & each * 0x80);
}

void flame_append_safe_text(GString *out, const char *bytes, size_t length)
{
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        const char *plain = at;
        while (end - at >= 8 && are_eight_plain(at))
            at += 8;
        while (at < end && g_ascii_isprint(*at))
            at++;
        g_string_append_len(out, plain, at - plain);
        if (at == end)
            break;
        if (is_printable(g_utf8_get_char_validated(at, end - at))) {
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(out, "\\x%02x", (guchar)*at++);
        }
    }
}

void flame_append_safe_name(GString *out, const char *bytes, size_t length)
{
    if (length == 0) {
        g_string_append(out, "[unnamed]");
        return;
    }
    const char *end = bytes + length;
    for (const char *at; (at = memchr(bytes, ';', end - bytes)); bytes = at + 1) {
        flame_append_safe_text(out, bytes, at - bytes);
        g_string_append(out, "\uFF1B");
    }
    flame_append_safe_text(out, bytes, end - bytes);
}

const char *flame_kind_suffix(FlameKind kind)
{
    return KINDS[kind].suffix;
}

const char *flame_kind_title(FlameKind kind)
{
    return KINDS[kind].title;
}

FlameKind flame_kind_of(const char *name, size_t *label_length)
{
    size_t length = *label_length = strlen(name);
    for (FlameKind kind = 0; kind < FLAME_KINDS; kind++) {
        size_t suffix = strlen(KINDS[kind].suffix);
        if (suffix > 0 && length > suffix &&
            g_str_equal(name + length - suffix, KINDS[kind].suffix)) {
            *label_length -= suffix;
            return kind;
        }
    }
    return g_strv_contains(MARKERS, name) ? FLAME_MARKER : FLAME_NATIVE;
}
