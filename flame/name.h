/* Frame names: what they may hold, and what their spelling says about the code. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef enum {
    FLAME_NATIVE,
    FLAME_INLINED, /* NAME_[i] */
    FLAME_JIT,     /* NAME_[j] */
    FLAME_KERNEL,  /* NAME_[k] */
    FLAME_WAKER,   /* NAME_[w], in off-CPU stacks */
    FLAME_MARKER,  /* no code: [truncated], [kernel], [unsampled], [unknown], - and -- */
    FLAME_KINDS,
} FlameKind;

/* Appends any bytes as one line of text that is safe in XML or JSON once escaped: a control
 * character or an invalid byte becomes \xNN. Text that is safe already is not changed. */
void flame_append_safe_text(GString *out, const char *bytes, size_t length);
/* The same for a frame of a folded line: a semicolon also becomes its full-width form, and an empty
 * name "[unnamed]". */
void flame_append_safe_name(GString *out, const char *bytes, size_t length);

/* The suffix that marks `kind`, or "". */
const char *flame_kind_suffix(FlameKind kind);
/* What a legend calls `kind`. */
const char *flame_kind_title(FlameKind kind);
/* The kind of a name, and in `label_length` its length without the suffix. */
FlameKind flame_kind_of(const char *name, size_t *label_length);
