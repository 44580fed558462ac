/* Samples by time, with their stacks merged by name. Graphs and tables are made from this. */
#pragma once
#include "base/span.h"
#include "data/profile/stack_table.h"

/* Stacks form a tree. Stack 0 is the empty one, and a parent's id is lower than its children's. */
typedef struct {
    uint32_t parent, frame;
} ProfileStack;

typedef struct {
    double t; /* seconds since the launch: that of one of them, once samples are merged */
    uint32_t stack;
    uint32_t count;
    uint64_t weight; /* nanoseconds for a clock, else events */
} ProfileSample;

typedef struct Profile {
    GArray *frames;  /* of ProfileFrame */
    GArray *stacks;  /* of ProfileStack */
    GArray *samples; /* of ProfileSample, in time order */
    struct ProfileIndex *index;
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Replaces the profile's samples with these, whose stacks are those of `table`. It may be called
 * again once the table has grown; frames and stacks then keep their ids. */
void profile_fill(Profile *profile, const StackTable *table, const GArray *samples);

/* Frees the samples, and what it takes to add to the profile. It may only be read after this. */
void profile_keep_only_stacks(Profile *profile);

/* Each returns the id of an equal frame or stack, after adding it if need be. Names are copied. */
uint32_t profile_intern_frame(Profile *profile, ProfileFrame frame);
uint32_t profile_intern_stack(Profile *profile, uint32_t parent, uint32_t frame);

/* The samples that fall in `span`. */
const ProfileSample *profile_samples_in(const Profile *profile, Span span, size_t *count);

static inline const ProfileStack *profile_stack(const Profile *profile, uint32_t stack)
{
    return &g_array_index(profile->stacks, ProfileStack, stack);
}

/* The innermost frame of a stack that is not empty. */
static inline const ProfileFrame *profile_leaf(const Profile *profile, uint32_t stack)
{
    return &g_array_index(profile->frames, ProfileFrame, profile_stack(profile, stack)->frame);
}
