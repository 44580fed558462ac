#include "profile/profile.h"

#include "profile/id_map.h"

#include <string.h>

struct ProfileIndex {
    GStringChunk *names;
    GHashTable *frame_ids; /* ProfileFrame * -> id */
    IdMap stack_ids;
};

static guint frame_hash(gconstpointer key)
{
    const ProfileFrame *frame = key;
    return g_str_hash(frame->name) ^ g_direct_hash(frame->tier) ^ frame->kind;
}

static gboolean frame_equal(gconstpointer left, gconstpointer right)
{
    const ProfileFrame *a = left, *b = right;
    return a->kind == b->kind && a->unnamed == b->unnamed && a->tier == b->tier &&
           strcmp(a->name, b->name) == 0;
}

Profile *profile_new(void)
{
    Profile *profile = g_new(Profile, 1);
    profile->frames = g_array_new(false, false, sizeof(ProfileFrame));
    profile->stacks = g_array_new(false, true, sizeof(ProfileStack));
    profile->samples = g_array_new(false, false, sizeof(ProfileSample));
    profile->index = g_new0(struct ProfileIndex, 1);
    profile->index->names = g_string_chunk_new(16384);
    profile->index->frame_ids = g_hash_table_new_full(frame_hash, frame_equal, g_free, NULL);
    g_array_set_size(profile->stacks, 1);
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    id_map_clear(&profile->index->stack_ids);
    g_hash_table_unref(profile->index->frame_ids);
    g_string_chunk_free(profile->index->names);
    g_free(profile->index);
    g_array_unref(profile->samples);
    g_array_unref(profile->stacks);
    g_array_unref(profile->frames);
    g_free(profile);
}

uint32_t profile_intern_frame(Profile *profile, ProfileFrame frame)
{
    gpointer known;
    if (g_hash_table_lookup_extended(profile->index->frame_ids, &frame, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint32_t id = profile->frames->len;
    frame.name = g_string_chunk_insert(profile->index->names, frame.name);
    g_array_append_val(profile->frames, frame);
    g_hash_table_insert(profile->index->frame_ids, g_memdup2(&frame, sizeof frame),
                        GUINT_TO_POINTER(id));
    return id;
}

uint32_t profile_intern_stack(Profile *profile, uint32_t parent, uint32_t frame)
{
    uint32_t *id = id_map_slot(&profile->index->stack_ids, id_map_pair(parent, frame));
    if (*id == 0) {
        *id = profile->stacks->len;
        g_array_append_vals(profile->stacks, &(ProfileStack){parent, frame}, 1);
    }
    return *id;
}

static size_t count_samples_before(const Profile *profile, double t)
{
    size_t low = 0, high = profile->samples->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(profile->samples, ProfileSample, middle).t < t)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ProfileSample *profile_samples_in(const Profile *profile, Span span, size_t *count)
{
    size_t first = count_samples_before(profile, span.t0);
    size_t end = count_samples_before(profile, span.t1);
    *count = end > first ? end - first : 0;
    return *count ? &g_array_index(profile->samples, ProfileSample, first) : NULL;
}
