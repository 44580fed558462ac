#include "record/sampler/sample_log.h"

#include "data/profile/id_map.h"

/* No merged entry holds more than this share of all the weight. */
static const double LARGEST_SHARE = 1e-3;

void sample_log_init(SampleLog *log, size_t capacity)
{
    *log = (SampleLog){g_array_new(false, false, sizeof(ProfileSample)), capacity};
}

void sample_log_clear(SampleLog *log)
{
    g_clear_pointer(&log->samples, g_array_unref);
}

/* Moves one of the two into the other, and leaves it with a count of 0. Returns the other. */
static ProfileSample *merge_pair(ProfileSample *earlier, ProfileSample *later, GRand *dice)
{
    uint64_t weight = earlier->weight + later->weight;
    bool stays = g_rand_double(dice) * (double)weight < (double)earlier->weight;
    ProfileSample *kept = stays ? earlier : later, *emptied = stays ? later : earlier;
    kept->count += emptied->count;
    kept->weight = weight;
    emptied->count = 0;
    return kept;
}

static void merge_middle(SampleLog *log)
{
    ProfileSample *samples = (ProfileSample *)log->samples->data;
    guint count = log->samples->len, kept = 0;
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)(guint64)log->all_weight + count);
    IdMap latest = {0}; /* by stack: the position of its last entry, plus one */
    for (size_t i = log->capacity / 8; i + log->capacity / 4 < count; i++) {
        uint32_t *position = id_map_slot(&latest, samples[i].stack);
        ProfileSample *entry = &samples[i], *earlier = *position ? &samples[*position - 1] : NULL;
        if (earlier && (double)(earlier->weight + entry->weight) <= log->merged_weight)
            entry = merge_pair(earlier, entry, dice);
        *position = entry - samples + 1;
    }
    id_map_clear(&latest);
    for (guint i = 0; i < count; i++)
        if (samples[i].count > 0)
            samples[kept++] = samples[i];
    g_array_set_size(log->samples, kept);
}

static void make_room(SampleLog *log)
{
    size_t goal = log->capacity - log->capacity / 4;
    log->merged_weight = MAX(log->merged_weight, 2 * log->all_weight / log->samples->len);
    merge_middle(log);
    while (log->samples->len > goal && 2 * log->merged_weight < LARGEST_SHARE * log->all_weight) {
        log->merged_weight *= 2;
        merge_middle(log);
    }
    if (log->samples->len > goal)
        log->capacity *= 2;
}

void sample_log_add(SampleLog *log, double t, uint32_t stack, uint64_t weight)
{
    guint count = log->samples->len;
    t = MAX(t, count ? g_array_index(log->samples, ProfileSample, count - 1).t : 0);
    if (count >= log->capacity)
        make_room(log);
    log->all_weight += (double)weight;
    g_array_append_vals(log->samples, &(ProfileSample){t, stack, 1, weight}, 1);
}
