#include "analyse/launch/waiting.h"

#include "analyse/launch/graphs.h"
#include "analyse/launch/wait_names.h"
#include "base/pattern.h"
#include "data/profile/waiting.h"

/* Threads of a name are idle if their CPU is under this share of the busiest name's. */
static const double IDLE_SHARE = 0.02;

/* Where a thread with nothing to do waits. One that waits for a disk is at work, however little CPU
 * it uses. */
static const char PARKING_CALLS[] =
    "^" SYSTEM_CALL_PREFIX "(futex|e?p?poll|p?select|(clock_)?nanosleep|pause|rt_sig|wait|accept|"
    "recv|read$|msgrcv|mq_timedreceive|sem|io_|restart_syscall)";
/* Go's and Java's own threads wait here for ever, and may have used as much CPU as the program's.
 */
static const char HOUSEKEEPING[] =
    "^(runtime\\.(stopm|stoplockedm|sysmon|templateThread)|CallJavaMainInNewThread|"
    "(Watcher|VM)Thread::run)$";

typedef struct {
    const Span *spans;
    size_t count;
} Spans;

static void add_cpu(const Charge *charge, G_GNUC_UNUSED size_t span, double share, void *cpu_s)
{
    ((double *)cpu_s)[charge->account.name] += charge->amounts[COLUMN_CPU] * share;
}

/* A runtime's own threads serve the program's, which do not wait for them here. */
static bool serves_runtime(const Recording *recording, const char *thread)
{
    return pattern_matches(recording->settings.compile_threads, thread) ||
           pattern_matches(recording->jit.gc_threads, thread);
}

/* The set of the names of the threads that did the work. NULL if none used any CPU. */
static GHashTable *find_workers(const Recording *recording, Spans lead)
{
    const GPtrArray *names = recording->accounts.names;
    g_autofree double *cpu_s = g_new0(double, names->len + 1);
    ledger_visit(recording->accounts.by_thread, lead.spans, lead.count, add_cpu, cpu_s);
    double most_s = 0;
    for (guint i = 0; i < names->len; i++) {
        cpu_s[i] = serves_runtime(recording, names->pdata[i]) ? 0 : cpu_s[i];
        most_s = fmax(most_s, cpu_s[i]);
    }
    GHashTable *workers = most_s > 0 ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (guint i = 0; workers && i < names->len; i++)
        if (cpu_s[i] >= IDLE_SHARE * most_s)
            g_hash_table_add(workers, names->pdata[i]);
    return workers;
}

typedef struct {
    GHashTable *workers;
    GRegex *parking_calls, *housekeeping;
} IdleRules;

/* `was_idle` is the recording's verdict on a single thread, of which many may share one name. */
static bool is_idle(const Profile *profile, const IdleRules *rules, uint32_t stack, bool was_idle)
{
    const ProfileFrame *frame = profile_leaf(profile, stack);
    if (frame->kind == FRAME_KERNEL ? !pattern_matches(rules->parking_calls, frame->name)
                                    : frame_is_marker(frame, MARKER_PAGE_FAULT))
        return false;
    for (; profile_stack(profile, stack)->parent != 0;
         stack = profile_stack(profile, stack)->parent)
        if (frame->kind == FRAME_KERNEL &&
            pattern_matches(rules->housekeeping, profile_leaf(profile, stack)->name))
            return true;
    return rules->workers &&
           (was_idle || !g_hash_table_contains(rules->workers, profile_leaf(profile, stack)->name));
}

static uint32_t put_under_idle(Profile *profile, uint32_t stack)
{
    uint32_t idle = profile_intern_frame(profile, (ProfileFrame){MARKER_IDLE, FRAME_MARKER});
    return graph_graft(profile, stack,
                       profile_intern_stack(profile, graph_find_thread(profile, stack), idle));
}

/* Each stack's nanoseconds, as the recording has them. */
static double *sum_samples(const Profile *profile, Spans lead)
{
    double *weights = g_new0(double, profile->stacks->len);
    for (size_t span = 0; span < lead.count; span++) {
        size_t count = 0;
        const ProfileSample *samples = profile_samples_in(profile, lead.spans[span], &count);
        for (size_t i = 0; i < count; i++)
            weights[samples[i].stack] += (double)samples[i].weight;
    }
    return weights;
}

static void add_weight(GArray *weights, uint32_t stack, double ns)
{
    g_array_set_size(weights, MAX(weights->len, stack + 1));
    g_array_index(weights, double, stack) += ns;
}

/* Adds each stack's weight (of double) to `all`, under [idle] where that is due, and else to
 * `working` too. */
static void sort_out_idle(Profile *profile, GHashTable *workers, Spans lead, GArray *all,
                          GArray *working)
{
    g_autoptr(GRegex) parking_calls = g_regex_new(PARKING_CALLS, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) housekeeping = g_regex_new(HOUSEKEEPING, G_REGEX_RAW, 0, NULL);
    IdleRules rules = {workers, parking_calls, housekeeping};
    g_autofree double *recorded = sum_samples(profile, lead);
    for (uint32_t from = 1, count = profile->stacks->len; from < count; from++) {
        if (recorded[from] <= 0)
            continue;
        uint32_t parent = profile_stack(profile, from)->parent;
        bool was_idle = parent != 0 && frame_is_marker(profile_leaf(profile, from), MARKER_IDLE);
        uint32_t stack = was_idle ? parent : from;
        bool idles = is_idle(profile, &rules, stack, was_idle);
        add_weight(all, idles ? put_under_idle(profile, stack) : stack, recorded[from]);
        add_weight(working, stack, idles ? 0 : recorded[from]);
    }
    g_array_set_size(all, profile->stacks->len);
    g_array_set_size(working, profile->stacks->len);
}

FlameTree *waiting_analyse(const Findings *findings, double ops, Result *result)
{
    const Recording *recording = findings->recording;
    const SampleStream *stream = findings_find_stream(findings, STREAM_WAITING);
    if (!stream || !findings->profile)
        return NULL;
    Profile waits = findings_merge_stream(findings, stream), *profile = &waits;
    Spans lead = findings->leads_with_whole
                     ? (Spans){&ALL_TIME, 1}
                     : (Spans){(const Span *)findings->settled->data, findings->settled->len};

    g_autoptr(GHashTable) workers = find_workers(recording, lead);
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(double));
    g_autoptr(GArray) working = g_array_new(false, true, sizeof(double));
    sort_out_idle(profile, workers, lead, all, working);
    FlameTree *tree = graph_build_of(profile, (const double *)all->data, 1e-3);
    result->waiting_s = flame_total(tree, FLAME_AFTER) * 1e-6;
    result->waits =
        wait_names_rank(&recording->stacks, profile, (const double *)working->data, ops);
    g_array_unref(waits.samples);
    return tree;
}
