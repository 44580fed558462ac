#include "record/sampler/recorder.h"

#include "base/clock.h"
#include "base/each.h"
#include "data/profile/waiting.h"
#include "record/proc/probe.h"
#include "record/proc/system_calls.h"
#include "record/sampler/jit_frames.h"

#include <string.h>

enum { STACK_LIMIT = 6000000, LOG_CAPACITY = 1 << 18 };

Recorder *recorder_new(const SamplerConfig *config, const UnwindArch *arch)
{
    Recorder *recorder = g_new0(Recorder, 1);
    recorder->config = *config;
    recorder->arch = arch;
    code_store_init(&recorder->code, config->symbol_folders, config->jit);
    if (config->reads_python && unwind_sampled_registers(arch))
        recorder->code.pythons = cpython_set_new();
    tasks_init(&recorder->tasks);
    stack_tree_init(&recorder->stacks);
    recorder->stack_limit = STACK_LIMIT;
    sample_log_init(&recorder->log, LOG_CAPACITY);
    recorder->sites = g_array_new(false, false, sizeof(uint32_t));
    recorder->calls = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    recorder->woven = g_array_new(false, false, sizeof(WovenFrame));
    recorder->news = g_array_new(false, false, sizeof(TaskEvent));
    recorder->names = g_string_chunk_new(4096);
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    g_clear_pointer(&recorder->perf_data, perf_data_discard);
    g_array_unref(recorder->sites);
    resting_stack_clear(&recorder->rest);
    g_hash_table_unref(recorder->calls);
    g_array_unref(recorder->woven);
    g_array_unref(recorder->news);
    g_string_chunk_free(recorder->names);
    sample_log_clear(&recorder->log);
    stack_tree_clear(&recorder->stacks);
    tasks_clear(&recorder->tasks);
    code_store_clear(&recorder->code);
    g_free(recorder);
}

static uint32_t find_woven_site(Sites *sites, const WovenFrame *frame)
{
    if (frame->kind == WOVEN_NATIVE)
        return frame->site;
    if (frame->kind == WOVEN_PYTHON)
        return sites_intern_frame(sites, frame->place);
    return sites_intern_named(sites, (Site){SITE_MARKER, .name = frame->name});
}

static uint32_t find_name_site(Recorder *recorder, Thread *thread)
{
    if (thread->name_site == 0)
        thread->name_site = sites_intern_thread(&recorder->code.sites, thread->name);
    return thread->name_site;
}

/* Lists the sample's sites, outermost first. A task with no user code, such as one of io_uring's
 * workers, has lost nothing by that. `woven`, unless NULL, stands in for the walk's frames. */
static size_t list_sites(Recorder *recorder, Thread *thread, const GArray *woven,
                         const PerfChain *kernel)
{
    const UnwindStack *walk = &recorder->walk;
    g_array_set_size(recorder->sites, 2 + (woven ? woven->len : walk->count) + kernel->count);
    uint32_t *sites = (uint32_t *)recorder->sites->data;
    size_t count = 0;
    sites[count++] = find_name_site(recorder, thread);
    if (walk->ending == UNWIND_FIBER)
        sites[count++] = SITE_ID_FIBER;
    else if (walk->ending != UNWIND_WHOLE && (walk->count > 0 || kernel->count == 0))
        sites[count++] = SITE_ID_TRUNCATED;
    EACH (const WovenFrame, frame, woven)
        sites[count++] = find_woven_site(&recorder->code.sites, frame);
    for (size_t i = woven ? 0 : walk->count; i-- > 0;)
        sites[count++] = walk->sites[i];
    for (size_t i = kernel->count; i-- > 0;)
        sites[count++] = sites_intern_kernel(&recorder->code.sites, kernel->addresses[i] - (i > 0));
    return count;
}

static uint32_t intern_stack(Recorder *recorder, Thread *thread, size_t count)
{
    const uint32_t *sites = (uint32_t *)recorder->sites->data;
    uint32_t node = stack_tree_intern(&recorder->stacks, sites, count, recorder->stack_limit,
                                      thread->recent_stack);
    if (node != 0)
        return node;
    recorder->samples_past_limit++;
    uint32_t stump[] = {thread->name_site, SITE_ID_TRUNCATED, sites[count - 1]};
    return stack_tree_intern(&recorder->stacks, stump, stump[2] == stump[1] ? 2 : 3, SIZE_MAX,
                             thread->recent_stack);
}

/* The kernel cannot copy past a page that is not mapped in, such as the unused part of a large
 * buffer. Reading the page maps it, which makes later copies whole. Returns whether there was one.
 */
static bool mend_gap(Recorder *recorder, Thread *thread, const PerfRecord *record)
{
    size_t missing = record->sample.stack_room - record->sample.stack_size;
    if (missing == 0 || recorder->walk.ending != UNWIND_PAST_COPY)
        return false;
    if (thread->short_copy_end != recorder->walk.copy_end) {
        thread->short_copy_end = recorder->walk.copy_end;
        g_autofree void *rest = g_malloc(missing);
        thread->gap_is_mended =
            proc_read_memory(record->tid, thread->short_copy_end, rest, missing) > 0;
    }
    return thread->gap_is_mended;
}

/* An untouched stack page is noticed only when the rings are drained, and by then it has cut some
 * 150 samples short. So map the pages that a stack will first grow into, as soon as the stack's
 * address is known. */
static void map_stack_ahead(Thread *thread, pid_t tid, uint64_t sp)
{
    enum { AHEAD_BYTES = 32 << 10 };
    if (sp != 0)
        proc_map_pages_below(tid, sp, AHEAD_BYTES);
    thread->is_mapped_ahead = sp != 0;
}

static void add_mapping(Recorder *recorder, const PerfRecord *record)
{
    Thread *thread = tasks_get(&recorder->tasks, record);
    process_map(thread->process, &recorder->code, record);
    /* The vDSO is the last thing that an exec maps. */
    if (!unwind_sampled_registers(recorder->arch) || strcmp(record->name, "[vdso]") != 0)
        return;
    ProcStat stat;
    map_stack_ahead(thread, record->tid, proc_read_stat(record->pid, &stat) ? stat.stack_start : 0);
}

static size_t count_registers(const Recorder *recorder)
{
    return __builtin_popcountll(unwind_sampled_registers(recorder->arch));
}

/* These two give the frames (of WovenFrame) that stand in for the recorder's walk, or NULL. */
static const GArray *add_jit_frames(Recorder *recorder, Thread *thread, const PerfRecord *record)
{
    JitReader *reader = jit_process_reader(thread->process->jit);
    if (!reader)
        return NULL;
    JitSample sample = {record, count_registers(recorder), &recorder->walk, thread->name};
    jit_frames_weave(reader, &sample, &recorder->code.sites, recorder->woven);
    if (!record->sample.is_at_rest)
        reader->charge(reader, &sample);
    return recorder->woven;
}

static const GArray *add_runtime_frames(Recorder *recorder, Thread *thread,
                                        const PerfRecord *record)
{
    Cpython *python = thread->process->python;
    const GArray *woven = python ? cpython_add_frames(python, &thread->python, record,
                                                      &recorder->walk, count_registers(recorder))
                                 : NULL;
    return woven ?: add_jit_frames(recorder, thread, record);
}

static void add_sample(Recorder *recorder, const PerfRecord *record)
{
    Thread *thread = tasks_get(&recorder->tasks, record);
    UnwindStack *walk = &recorder->walk;
    if (thread->trail_remappings != thread->process->remappings)
        unwind_trail_forget(thread->trail);
    thread->trail_remappings = thread->process->remappings;
    process_unwind(thread->process, &recorder->code, recorder->arch, record, thread->trail, walk);
    const GArray *woven = add_runtime_frames(recorder, thread, record);
    if (walk->ending > UNWIND_FIBER)
        truncations_add(&recorder->truncations, &recorder->code.sites, &record->sample, walk,
                        mend_gap(recorder, thread, record));
    else if (!thread->is_mapped_ahead && walk->copy_end != 0)
        map_stack_ahead(thread, record->tid, walk->copy_end - record->sample.stack_size);
    size_t count = list_sites(recorder, thread, woven, &record->sample.kernel_chain);
    double t = (double)(int64_t)(record->time_ns - recorder->origin_ns) / 1e9;
    thread->last_stack = intern_stack(recorder, thread, count);
    sample_log_add(&recorder->log, t, thread->last_stack, record->sample.period);
    recorder->samples++;
    uint32_t innermost = g_array_index(recorder->sites, uint32_t, count - 1);
    sites_get(&recorder->code.sites, innermost)->own_weight += record->sample.period;

    if (recorder->perf_data) {
        PerfRecord unwound = *record;
        unwound.sample.user_chain = (PerfChain){walk->addresses, walk->count};
        perf_data_add(recorder->perf_data, &unwound);
    }
}

static void announce(Recorder *recorder, TaskEventKind kind, const PerfRecord *record,
                     const char *name)
{
    TaskEvent event = {kind, record->time_ns, record->pid, record->tid,
                       .name = g_string_chunk_insert_const(recorder->names, name)};
    if (kind == TASK_BORN) {
        event.parent_pid = record->parent.pid;
        event.parent_tid = record->parent.tid;
    }
    if (kind == TASK_MAPPED)
        event.code = jit_set_find(recorder->config.jit, record->pid);
    g_array_append_val(recorder->news, event);
}

void recorder_add(Recorder *recorder, const PerfRecord *record)
{
    Tasks *tasks = &recorder->tasks;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        add_sample(recorder, record);
        return;
    case PERF_RECORD_MMAP2:
        if (recorder->config.event)
            add_mapping(recorder, record);
        announce(recorder, TASK_MAPPED, record, record->name);
        break;
    case PERF_RECORD_COMM:
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            announce(recorder, TASK_EXECED, record, tasks_exec(tasks, record)->name);
        else
            announce(recorder, TASK_RENAMED, record, tasks_rename(tasks, record)->name);
        break;
    case PERF_RECORD_FORK:
        announce(recorder, TASK_BORN, record, tasks_fork(tasks, record)->name);
        break;
    case PERF_RECORD_EXIT:
        announce(recorder, TASK_EXITED, record, tasks_get(tasks, record)->name);
        tasks_exit(tasks, record);
        break;
    case PERF_RECORD_THROTTLE:
        recorder->throttles++;
        break;
    case PERF_RECORD_LOST_SAMPLES:
        recorder->lost_samples += record->lost;
        break;
    default:
        break;
    }
    if (recorder->perf_data)
        perf_data_add(recorder->perf_data, record);
}

uint32_t recorder_name_thread(Recorder *recorder, Thread *thread)
{
    return stack_tree_extend(&recorder->stacks, 0, find_name_site(recorder, thread));
}

uint32_t recorder_add_marker(Recorder *recorder, uint32_t stack, const char *marker)
{
    uint32_t site = sites_intern_named(&recorder->code.sites, (Site){SITE_MARKER, .name = marker});
    return stack_tree_extend(&recorder->stacks, stack, site);
}

static uint32_t add_system_call(Recorder *recorder, uint32_t stack, long number)
{
    RuntimeFrame *frame = g_hash_table_lookup(recorder->calls, GSIZE_TO_POINTER(number));
    if (!frame) {
        const char *known = system_call_name(number);
        g_autofree char *name = known ? g_strconcat(SYSTEM_CALL_PREFIX, known, NULL)
                                      : g_strdup_printf(SYSTEM_CALL_PREFIX "%ld", number);
        frame = g_new(RuntimeFrame, 1);
        *frame = (RuntimeFrame){{g_string_chunk_insert(recorder->names, name), FRAME_KERNEL}};
        g_hash_table_insert(recorder->calls, GSIZE_TO_POINTER(number), frame);
    }
    return stack_tree_extend(&recorder->stacks, stack,
                             sites_intern_frame(&recorder->code.sites, frame));
}

uint32_t recorder_look(Recorder *recorder, PerfRecord *record, const ThreadCall *call)
{
    Thread *thread = tasks_find(&recorder->tasks, record->tid);
    if (!thread || !resting_stack_take(&recorder->rest, thread->process, &recorder->code, call,
                                       record, &recorder->walk))
        return 0;
    const GArray *woven = add_runtime_frames(recorder, thread, record);
    if (woven && thread->process->python)
        record->time_ns = clock_now_ns();
    uint32_t stack =
        intern_stack(recorder, thread, list_sites(recorder, thread, woven, &(PerfChain){0}));
    if (call->number >= 0)
        return add_system_call(recorder, stack, call->number);
    ProcStat stat;
    bool is_stopped = proc_read_thread_stat(record->pid, record->tid, &stat) &&
                      g_ascii_tolower(stat.state) == 't';
    return recorder_add_marker(recorder, stack, is_stopped ? MARKER_STOPPED : MARKER_PAGE_FAULT);
}

uint32_t recorder_keep_walk(Recorder *recorder, Thread *thread, const PerfRecord *record,
                            long system_call)
{
    const GArray *woven = add_jit_frames(recorder, thread, record);
    uint32_t stack =
        intern_stack(recorder, thread, list_sites(recorder, thread, woven, &(PerfChain){0}));
    return system_call >= 0 ? add_system_call(recorder, stack, system_call) : stack;
}

uint32_t recorder_last_stack(const Recorder *recorder, pid_t tid)
{
    const Thread *thread = tasks_find(&recorder->tasks, tid);
    uint32_t stack = thread && perf_event_is_clock(recorder->config.event) ? thread->last_stack : 0;
    const StackNode *node = stack_tree_node(&recorder->stacks, stack);
    for (; sites_get(&recorder->code.sites, node->site)->kind == SITE_KERNEL;
         node = stack_tree_node(&recorder->stacks, stack))
        stack = node->parent;
    return stack;
}
