#include "launch/parts/compile_bill.h"

#include "launch/attribution.h"
#include "launch/graphs.h"
#include "launch/parts/compile_work.h"

#include <math.h>

struct CompileBill {
    Launch *launch;
    GRegex *compile_frames;
    RuntimeWork gc;
    double by_stack_s; /* once settled */
    WorkSorter *live;  /* for the sampler's live profile; NULL until needed */
};

CompileBill *compile_bill_new(Launch *launch)
{
    CompileBill *bill = g_new0(CompileBill, 1);
    bill->launch = launch;
    return bill;
}

void compile_bill_free(CompileBill *bill)
{
    g_clear_pointer(&bill->compile_frames, g_regex_unref);
    g_clear_pointer(&bill->gc.threads, g_regex_unref);
    g_clear_pointer(&bill->gc.frames, g_regex_unref);
    g_clear_pointer(&bill->live, work_sorter_free);
    g_free(bill);
}

void compile_bill_add_runtime(CompileBill *bill, const Runtime *runtime)
{
    if (!bill->launch->options->compile_threads)
        runtime_widen(&bill->launch->plan.compile_threads, runtime->compile.threads);
    runtime_widen(&bill->compile_frames, runtime->compile.frames);
    runtime_widen(&bill->gc.threads, runtime->gc.threads);
    runtime_widen(&bill->gc.frames, runtime->gc.frames);
    g_clear_pointer(&bill->live, work_sorter_free);
}

static WorkSorter *new_sorter(const CompileBill *bill)
{
    return work_sorter_new((RuntimeWork){bill->launch->plan.compile_threads, bill->compile_frames},
                           bill->gc);
}

static double sum_seconds(WorkSorter *sorter, const Profile *profile, WorkKind kind, Span span)
{
    size_t count;
    const ProfileSample *samples = profile_samples_in(profile, span, &count);
    uint64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        if (work_sorter_kind(sorter, profile, samples[i].stack) == kind)
            sum_ns += samples[i].weight;
    return (double)sum_ns / 1e9;
}

static bool can_time_stacks(const Launch *launch)
{
    return launch->profile && launch_samples_time(launch);
}

/* Whether so much native code has no names that finding no work by its frames proves nothing. */
static bool is_stripped(const Profile *profile)
{
    uint64_t all = 0, unnamed = 0;
    for (size_t i = 0; i < profile->samples->len; i++) {
        const ProfileSample *sample = &g_array_index(profile->samples, ProfileSample, i);
        const ProfileFrame *leaf = profile_leaf(profile, sample->stack);
        all += leaf->kind == FRAME_NATIVE ? sample->weight : 0;
        unnamed += leaf->kind == FRAME_NATIVE && leaf->unnamed ? sample->weight : 0;
    }
    return unnamed > all / 2;
}

void compile_bill_follow(CompileBill *bill)
{
    Launch *launch = bill->launch;
    if (!bill->compile_frames || !launch->sampler || !launch_samples_time(launch))
        return;
    /* First, since it may find a runtime, which discards the sorter. */
    const Profile *latest = sampler_peek(launch->sampler);
    if (!bill->live)
        bill->live = new_sorter(bill);
    launch->stack_compile_s +=
        sum_seconds(bill->live, latest, WORK_COMPILE, (Span){-INFINITY, INFINITY});
}

void compile_bill_settle(CompileBill *bill)
{
    Launch *launch = bill->launch;
    if (!bill->compile_frames || !can_time_stacks(launch))
        return;
    g_autoptr(WorkSorter) sorter = new_sorter(bill);
    double from = 0;
    for (size_t i = 0; i < launch->ticks->len; i++) {
        Tick *tick = &g_array_index(launch->ticks, Tick, i);
        bill->by_stack_s +=
            sum_seconds(sorter, launch->profile, WORK_COMPILE, (Span){from, tick->t});
        tick->compile_cpu_s += bill->by_stack_s;
        from = tick->t;
    }
}

static double find_gc_seconds(const CompileBill *bill, WorkSorter *sorter)
{
    const Launch *launch = bill->launch;
    double by_thread_s = bill->gc.threads ? launch_thread_cpu(launch, bill->gc.threads) : 0;
    if (!bill->gc.frames)
        return bill->gc.threads ? by_thread_s : NAN;
    if (!can_time_stacks(launch))
        return NAN;
    double by_stack_s = sum_seconds(sorter, launch->profile, WORK_GC, (Span){0, INFINITY});
    return by_stack_s == 0 && is_stripped(launch->profile) ? NAN : by_thread_s + by_stack_s;
}

/* Draws samples alone: work that is told by stack can have no [kernel] or [unsampled], and so that
 * of compile threads gets none either. */
static void draw(Launch *launch, WorkSorter *sorter)
{
    g_autoptr(GArray) all = graph_weigh(launch, &(Span){-1, launch_now(launch)}, 1, NAN);
    g_autofree double *weights = g_new0(double, launch->profile->stacks->len);
    for (size_t i = 0; i < all->len; i++) {
        const StackWeight *each = &g_array_index(all, StackWeight, i);
        WorkKind kind = work_sorter_kind(sorter, launch->profile, each->stack);
        if ((kind == WORK_COMPILE || kind == WORK_COMPILE_THREAD) &&
            profile_leaf(launch->profile, each->stack)->kind != FRAME_MARKER)
            weights[each->stack] += each->weight;
    }
    graph_write(launch, GRAPH_COMPILE, weights, 0);
}

/* Why the compile work that was counted is not all of it, or NULL. */
static const char *find_blindness(const CompileBill *bill)
{
    if (bill->compile_frames && !can_time_stacks(bill->launch))
        return "this runtime's compile work is told by its stacks, which needs samples of CPU "
               "time; profile on the default event";
    if (bill->compile_frames && bill->by_stack_s == 0 && is_stripped(bill->launch->profile))
        return "this runtime's compile work is told by its stacks, but its code has no symbols; "
               "install its debug symbols, or give --symbols";
    if (!bill->compile_frames && !bill->launch->plan.compile_threads)
        return "no known runtime ran; name the compile threads with --compile-threads, or define "
               "the runtime with --runtimes";
    return NULL;
}

void compile_bill_describe(CompileBill *bill, cJSON *result)
{
    Launch *launch = bill->launch;
    g_autoptr(WorkSorter) sorter = new_sorter(bill);
    json_set_number(result, "gc_cpu_s", find_gc_seconds(bill, sorter), 6);
    if (launch->profile)
        draw(launch, sorter);
    const char *cause = find_blindness(bill);
    if (cause && launch->plan.compile_threads) {
        warnings_add(launch->warnings, "Only compile threads are in the compile bill: %s.", cause);
    } else if (cause) {
        warnings_add(launch->warnings, "Compile work was not measured: %s.", cause);
        json_set(result, "compile_cpu_s", cJSON_CreateNull());
        json_set(result, "tti", cJSON_CreateNull());
        json_set(result, "cpu_to_idle", cJSON_CreateNull());
    }
}
