/* What a frame of a stack is called, and a table that keeps each such name once. */
#pragma once
#include "data/profile/id_map.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Recordings store these numbers, so a new kind goes at the end. */
typedef enum {
    FRAME_THREAD, /* the first frame of every stack */
    FRAME_NATIVE,
    FRAME_INLINED,
    FRAME_JIT,
    FRAME_KERNEL,
    FRAME_MARKER, /* one of the names below */
    FRAME_KINDS,
} FrameKind;

#define MARKER_KERNEL "[kernel]"
#define MARKER_UNSAMPLED "[unsampled]"
#define MARKER_TRUNCATED "[truncated]"
#define MARKER_FIBER "[fiber]"
#define MARKER_PYTHON_UNREAD "[Python unread]"

/* How far a JIT has compiled some code. The names are NULL-ended. */
typedef enum { TIER_INTERPRETED, TIER_BASELINE, TIER_OPTIMISED, TIER_COUNT } Tier;
extern const char *const TIER_NAMES[TIER_COUNT + 1];

typedef struct {
    const char *name; /* any bytes; without the suffix that folded stacks give its kind */
    FrameKind kind;
    bool unnamed;     /* no symbol: the name is only a module and an offset, or "[unknown]" */
    const char *tier; /* of JIT code, where its name reveals it; else NULL. Interned */
} ProfileFrame;

bool frame_is_marker(const ProfileFrame *frame, const char *marker);

typedef struct {
    GArray *all; /* of ProfileFrame, by id */
    IdMap ids;   /* plus one, by hash */
    GStringChunk *text;
} FrameNames;

void frame_names_init(FrameNames *names);
void frame_names_clear(FrameNames *names);

/* Returns the id of an equal frame, after adding it if need be. The name is copied. */
uint32_t frame_names_intern(FrameNames *names, ProfileFrame frame);
