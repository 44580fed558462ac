#include "data/profile/frame_names.h"

#include "flame/hash.h"

#include <string.h>

const char *const TIER_NAMES[] = {"interpreted", "baseline", "optimised", NULL};

bool frame_is_marker(const ProfileFrame *frame, const char *marker)
{
    return frame->kind == FRAME_MARKER && strcmp(frame->name, marker) == 0;
}

static bool are_equal(const ProfileFrame *a, const ProfileFrame *b)
{
    return a->kind == b->kind && a->unnamed == b->unnamed && a->tier == b->tier &&
           strcmp(a->name, b->name) == 0;
}

void frame_names_init(FrameNames *names)
{
    *names = (FrameNames){g_array_new(false, false, sizeof(ProfileFrame)),
                          .text = g_string_chunk_new(16384)};
}

void frame_names_clear(FrameNames *names)
{
    g_array_unref(names->all);
    id_map_clear(&names->ids);
    g_string_chunk_free(names->text);
}

uint32_t frame_names_intern(FrameNames *names, ProfileFrame frame)
{
    size_t length = strlen(frame.name);
    uint64_t key = hash_bytes(frame.name, length) ^ hash_word((uintptr_t)frame.tier ^ frame.kind);
    uint32_t *id;
    /* Where another frame has the same hash, the next number stands in for it. */
    for (; *(id = id_map_slot(&names->ids, key)) != 0; key++)
        if (are_equal(&g_array_index(names->all, ProfileFrame, *id - 1), &frame))
            return *id - 1;
    frame.name = g_string_chunk_insert_len(names->text, frame.name, (gssize)length);
    *id = g_array_append_val(names->all, frame)->len;
    return *id - 1;
}
