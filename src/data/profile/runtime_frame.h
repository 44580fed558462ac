/* A frame that a language's runtime describes by itself, with no address to look up. */
#pragma once
#include "data/profile/frame_names.h"

/* Whoever makes these keeps one for each distinct frame and line, until the launch has been named.
 * They are told apart by their addresses. */
typedef struct {
    ProfileFrame frame;
    const char *file; /* its source, as the runtime spells the path; or NULL */
    uint32_t line;    /* 0: not known */
} RuntimeFrame;

/* The one lasting copy of a text, and of a frame whose texts are such copies. For one thread. */
const char *runtime_frame_intern_text(const char *text);
const RuntimeFrame *runtime_frame_intern(RuntimeFrame frame);
