#include "launch/parts/tiers.h"

enum { TIER_UNKNOWN = TIER_COUNT, TIER_NATIVE, SHARE_COUNT };
enum { MAX_FUNCTIONS = 10 };
static const double HOT_SHARE = 0.01;

/* The code that a stack was running. */
typedef struct {
    const char *function; /* NULL where that is not a known JIT function */
    int tier;
} Running;

typedef struct {
    const char *name;
    double by_tier[TIER_COUNT], total;
} Function;

static int tier_of(const ProfileFrame *frame)
{
    for (int tier = 0; frame->tier && tier < TIER_COUNT; tier++)
        if (g_str_equal(frame->tier, TIER_NAMES[tier]))
            return tier;
    return frame->kind == FRAME_JIT ? TIER_UNKNOWN : TIER_NATIVE;
}

static Running run_frame(Running caller, const ProfileFrame *frame, bool helper)
{
    if (frame->kind == FRAME_INLINED)
        return caller;
    int tier = tier_of(frame);
    if (!helper)
        return (Running){tier < TIER_COUNT ? frame->name : NULL, tier};
    return tier >= TIER_COUNT || tier == caller.tier ? caller : (Running){NULL, tier};
}

/* One for each stack. */
static Running *find_running(const TierInput *input)
{
    const Profile *profile = input->profile;
    g_autofree bool *helpers = g_new(bool, profile->frames->len);
    for (size_t id = 0; id < profile->frames->len; id++)
        helpers[id] =
            runtime_matches(input->helpers, g_array_index(profile->frames, ProfileFrame, id).name);
    Running *running = g_new(Running, profile->stacks->len);
    running[0] = (Running){NULL, TIER_NATIVE};
    for (size_t id = 1; id < profile->stacks->len; id++) {
        const ProfileStack *stack = profile_stack(profile, id);
        running[id] =
            run_frame(running[stack->parent], profile_leaf(profile, id), helpers[stack->frame]);
    }
    return running;
}

static double total_weight(const TierInput *input)
{
    double total = 0;
    for (size_t id = 0; id < input->profile->stacks->len; id++)
        total += input->weights[id];
    return total;
}

static bool reveals_tiers(const Profile *profile)
{
    for (size_t id = 0; id < profile->frames->len; id++)
        if (g_array_index(profile->frames, ProfileFrame, id).tier)
            return true;
    return false;
}

cJSON *tiers_describe_shares(const TierInput *input)
{
    double total = total_weight(input), sums[SHARE_COUNT] = {0};
    if (total <= 0 || !reveals_tiers(input->profile))
        return NULL;
    g_autofree Running *running = find_running(input);
    for (size_t id = 0; id < input->profile->stacks->len; id++)
        sums[running[id].tier] += input->weights[id];
    cJSON *shares = cJSON_CreateObject();
    for (int tier = 0; tier < TIER_COUNT; tier++)
        json_set_number(shares, TIER_NAMES[tier], sums[tier] / total, 4);
    json_set_number(shares, "unknown", sums[TIER_UNKNOWN] / total, 4);
    json_set_number(shares, "native", sums[TIER_NATIVE] / total, 4);
    return shares;
}

static GHashTable *sum_functions(const TierInput *input, GHashTable *optimised)
{
    g_autofree Running *running = find_running(input);
    GHashTable *functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t id = 0; id < input->profile->stacks->len; id++) {
        const char *name = running[id].function;
        if (!name || input->weights[id] == 0 || g_hash_table_contains(optimised, name))
            continue;
        Function *function = g_hash_table_lookup(functions, name);
        if (!function) {
            function = g_memdup2(&(Function){name}, sizeof *function);
            g_hash_table_insert(functions, (char *)name, function);
        }
        function->by_tier[running[id].tier] += input->weights[id];
        function->total += input->weights[id];
    }
    return functions;
}

static int hottest_first(const void *left, const void *right)
{
    const Function *a = left, *b = right;
    return a->total != b->total ? (a->total < b->total ? 1 : -1) : g_strcmp0(a->name, b->name);
}

cJSON *tiers_describe_never_optimised(const TierInput *input, GHashTable *optimised)
{
    double total = total_weight(input);
    g_autoptr(GHashTable) functions = sum_functions(input, optimised);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(functions), hottest_first);
    cJSON *list = cJSON_CreateArray();
    for (GList *at = sorted; at && cJSON_GetArraySize(list) < MAX_FUNCTIONS; at = at->next) {
        const Function *function = at->data;
        if (function->total < HOT_SHARE * total)
            break;
        bool baseline = function->by_tier[TIER_BASELINE] > function->by_tier[TIER_INTERPRETED];
        cJSON *entry = cJSON_CreateObject();
        json_set_text(entry, "name", function->name);
        json_set_number(entry, "share", function->total / total, 4);
        json_set_text(entry, "tier", TIER_NAMES[baseline ? TIER_BASELINE : TIER_INTERPRETED]);
        cJSON_AddItemToArray(list, entry);
    }
    return list;
}
