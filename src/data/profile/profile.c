#include "data/profile/profile.h"

#include "base/search.h"
#include "data/profile/id_map.h"

struct ProfileIndex {
    FrameNames names;
    IdMap stack_ids;
    GArray *frame_of, *stack_of; /* of uint32_t: our ids for those of the table, as far as known */
};

Profile *profile_new(void)
{
    Profile *profile = g_new(Profile, 1);
    profile->index = g_new0(struct ProfileIndex, 1);
    frame_names_init(&profile->index->names);
    profile->index->frame_of = g_array_new(false, false, sizeof(uint32_t));
    profile->index->stack_of = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1);
    profile->frames = profile->index->names.all;
    profile->stacks = g_array_set_size(g_array_new(false, true, sizeof(ProfileStack)), 1);
    profile->samples = g_array_new(false, false, sizeof(ProfileSample));
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    id_map_clear(&profile->index->stack_ids);
    frame_names_clear(&profile->index->names);
    g_array_unref(profile->index->frame_of);
    g_array_unref(profile->index->stack_of);
    g_free(profile->index);
    g_array_unref(profile->samples);
    g_array_unref(profile->stacks);
    g_free(profile);
}

void profile_keep_only_stacks(Profile *profile)
{
    id_map_clear(&profile->index->stack_ids);
    g_free(g_array_steal(profile->index->stack_of, NULL));
    g_free(g_array_steal(profile->samples, NULL));
}

uint32_t profile_intern_frame(Profile *profile, ProfileFrame frame)
{
    return frame_names_intern(&profile->index->names, frame);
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

static uint32_t merge_stack(Profile *profile, const StackTable *table, const LocationStack *link)
{
    const Location *location = &g_array_index(table->locations, Location, link->location);
    const uint32_t *names = &g_array_index(table->location_names, uint32_t, location->first_name);
    uint32_t stack = g_array_index(profile->index->stack_of, uint32_t, link->parent);
    for (uint32_t i = 0; i < location->name_count; i++)
        stack = profile_intern_stack(profile, stack,
                                     g_array_index(profile->index->frame_of, uint32_t, names[i]));
    return stack;
}

void profile_fill(Profile *profile, const StackTable *table, const GArray *samples)
{
    GArray *frame_of = profile->index->frame_of, *stack_of = profile->index->stack_of;
    while (frame_of->len < table->names.all->len) {
        ProfileFrame name = g_array_index(table->names.all, ProfileFrame, frame_of->len);
        g_array_append_val(frame_of, (uint32_t){profile_intern_frame(profile, name)});
    }
    while (stack_of->len < table->stacks->len) {
        uint32_t stack = merge_stack(profile, table, stack_table_stack(table, stack_of->len));
        g_array_append_val(stack_of, stack);
    }
    g_array_append_vals(g_array_set_size(profile->samples, 0), samples->data, samples->len);
    for (guint i = 0; i < samples->len; i++) {
        uint32_t *stack = &g_array_index(profile->samples, ProfileSample, i).stack;
        *stack = g_array_index(stack_of, uint32_t, *stack);
    }
}

static size_t count_samples_before(const Profile *profile, double t)
{
    return COUNT_LEADING(i, profile->samples->len,
                         g_array_index(profile->samples, ProfileSample, i).t < t);
}

const ProfileSample *profile_samples_in(const Profile *profile, Span span, size_t *count)
{
    size_t first = count_samples_before(profile, span.t0);
    size_t end = count_samples_before(profile, span.t1);
    *count = end > first ? end - first : 0;
    return *count ? &g_array_index(profile->samples, ProfileSample, first) : NULL;
}
