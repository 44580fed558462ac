/* Appends to a GString without a call, as GLib itself does from 2.76 on. A picture is made of
 * hundreds of thousands of short pieces, and the calls were a third of the time to write its boxes.
 */
#pragma once
#include <glib.h>
#include <string.h>

static inline void put_bytes(GString *out, const char *bytes, size_t length)
{
    if (G_UNLIKELY(out->len + length >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    *(char *)mempcpy(out->str + out->len, bytes, length) = '\0';
    out->len += length;
}

static inline void put(GString *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}
