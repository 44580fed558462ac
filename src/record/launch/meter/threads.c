#include "record/launch/meter/threads.h"

#include "base/clock.h"
#include "base/each.h"
#include "base/pattern.h"
#include "record/launch/meter/thread_account.h"
#include "record/proc/procfs.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CHARGES = 120000 };
/* How long after an exit the counters' report of it may come. */
static const double REPORT_WAIT_S = 0.15;

static void free_name(void *name)
{
    g_free(((ThreadName *)name)->text);
    g_free(name);
}

Threads *threads_new(ProcTree *tree, Counters *counters)
{
    Threads *threads = g_new(Threads, 1);
    *threads = (Threads){
        .columns = COLUMN_COUNTERS + counters_count(counters),
        .names = g_ptr_array_new_with_free_func(free_name),
        .singles = g_array_new(false, false, sizeof(SingleThread)),
        .tree = tree,
        .counters = counters,
        .name_index = g_hash_table_new(g_str_hash, g_str_equal),
        .live = g_hash_table_new_full(NULL, NULL, NULL, thread_free),
        .awaiting = g_ptr_array_new(),
        .last_exit_t = -INFINITY,
        .budget = record_budget_new(sysconf(_SC_NPROCESSORS_ONLN)),
        .claims = g_array_new(false, false, sizeof(Claim)),
    };
    threads->ledger = ledger_new(threads->columns, MOST_CHARGES);
    threads->nameless = ledger_new(threads->columns, MOST_CHARGES / 10);
    return threads;
}

void threads_free(Threads *threads)
{
    g_clear_pointer(&threads->ledger, ledger_free);
    ledger_free(threads->nameless);
    g_array_unref(threads->claims);
    g_ptr_array_unref(threads->awaiting);
    g_hash_table_unref(threads->live);
    g_hash_table_unref(threads->name_index);
    g_array_unref(threads->singles);
    g_ptr_array_unref(threads->names);
    g_free(threads);
}

static Thread *find_thread(const Threads *threads, pid_t tid)
{
    return g_hash_table_lookup(threads->live, GINT_TO_POINTER(tid));
}

/* Takes the place of any thread that had this id. */
static Thread *put_thread(Threads *threads, Thread *thread)
{
    Thread *former = find_thread(threads, thread->tid);
    if (former && g_ptr_array_remove_fast(threads->awaiting, former))
        thread_close_counters(threads, former);
    g_hash_table_insert(threads->live, GINT_TO_POINTER(thread->tid), thread);
    return thread;
}

static Thread *add_thread(Threads *threads, pid_t pid, pid_t tid, double born_t)
{
    return put_thread(threads, thread_new(threads, pid, tid, born_t));
}

/* A thread whose birth was not seen was born since the last listing. */
static Thread *find_or_add_thread(Threads *threads, pid_t pid, pid_t tid)
{
    Thread *thread = find_thread(threads, tid);
    return thread ? thread : add_thread(threads, pid, tid, threads->listed_t);
}

static bool has_exited(const Thread *thread)
{
    return !isnan(thread->exit_t);
}

static void end_thread(Threads *threads, Thread *thread, double t)
{
    if (has_exited(thread))
        return;
    thread_end(threads, thread, t);
    threads->last_exit_t = t;
    if (thread->awaits_report)
        g_ptr_array_add(threads->awaiting, thread);
    proc_tree_note_thread_exit(threads->tree, thread->pid, thread->charged[COLUMN_CPU]);
}

static void note_birth(Threads *threads, const TaskEvent *event, double t)
{
    Thread *thread = find_thread(threads, event->tid),
           *parent = find_thread(threads, event->parent_tid);
    ThreadName *parent_name = parent ? parent->name : NULL;
    if (!thread || has_exited(thread))
        thread = add_thread(threads, event->pid, event->tid, t);
    else if (thread->charged[COLUMN_CPU] == 0)
        thread->born_t = thread->charged_t = t;
    if (!thread->name)
        thread->name = parent_name;
    if (event->pid == event->tid)
        proc_tree_note_birth(threads->tree, event->pid, event->parent_pid);
    /* With no report to come, what the thread does before it has counters cannot be told. */
    if (!thread->will_report)
        thread_start_counting(threads, thread, clock_since_s(threads->origin_ns));
}

static gboolean is_live_in(G_GNUC_UNUSED void *tid, void *value, void *pid)
{
    const Thread *thread = value;
    return thread->pid == GPOINTER_TO_INT(pid) && !has_exited(thread);
}

/* An exec by any other thread ends all the rest, and that thread takes over the first one's id. */
static void replace_first_thread(Threads *threads, pid_t pid)
{
    Thread *heir = g_hash_table_find(threads->live, is_live_in, GINT_TO_POINTER(pid));
    if (!heir)
        return;
    threads_collect_reports(threads, false);
    g_hash_table_steal(threads->live, GINT_TO_POINTER(heir->tid));
    heir->tid = pid;
    put_thread(threads, heir);
}

static double time_of(const Threads *threads, uint64_t time_ns)
{
    return MAX((double)(int64_t)(time_ns - threads->origin_ns) * 1e-9, 0);
}

void threads_note(Threads *threads, const TaskEvent *event)
{
    double t = time_of(threads, event->time_ns);
    if (event->kind == TASK_MAPPED)
        return;
    if (event->kind == TASK_BORN) {
        note_birth(threads, event, t);
        return;
    }
    Thread *former = find_thread(threads, event->tid);
    if (event->kind == TASK_EXECED && former && has_exited(former))
        replace_first_thread(threads, event->pid);
    Thread *thread = find_or_add_thread(threads, event->pid, event->tid);
    /* The records begin at the held child's exec, and it may have waited for a CPU until then. */
    if (threads->awaits_exec)
        stopwatch_reset(&thread->stopwatch, t);
    threads->awaits_exec = false;
    if (event->kind == TASK_EXITED) {
        thread->exit_was_told = true;
        end_thread(threads, thread, t);
    } else {
        thread_rename(threads, thread, event->name, t);
    }
}

void threads_note_activity(Threads *threads, const TaskEvent *activity)
{
    if (activity->kind == ACTIVITY_ENDED) {
        threads->is_timed = false;
        return;
    }
    Thread *thread = find_thread(threads, activity->tid);
    double t = time_of(threads, activity->time_ns);
    record_budget_spend(&threads->budget,
                        thread ? stopwatch_note(&thread->stopwatch, activity, t) : 0);
}

static void note_report(pid_t pid, pid_t tid, const double *counts, void *context)
{
    Threads *threads = context;
    memcpy(find_or_add_thread(threads, pid, tid)->totals + COLUMN_COUNTERS, counts,
           counters_count(threads->counters) * sizeof *counts);
}

void threads_collect_reports(Threads *threads, bool ending)
{
    counters_read_exits(threads->counters, note_report, threads);
    double now = clock_since_s(threads->origin_ns);
    for (guint i = threads->awaiting->len; i-- > 0;) {
        Thread *thread = threads->awaiting->pdata[i];
        if (ending || thread->totals[COLUMN_TASK_CLOCK] > 0 ||
            now - thread->exit_t > REPORT_WAIT_S) {
            thread_close_counters(threads, thread);
            g_ptr_array_remove_index_fast(threads->awaiting, i);
        }
    }
}

/* The kernel takes a task's perf events away when it execs a program that gains privileges or
 * cannot be read, and reports that as its exit. */
static bool has_escaped(const Thread *thread)
{
    ProcStat stat;
    return thread->pid == thread->tid && thread->exit_was_told &&
           proc_read_stat(thread->pid, &stat) && !stat.exiting;
}

static void visit_listed(Threads *threads, double t, void (*visit)(Threads *, Thread *, double))
{
    threads->listings++;
    g_autoptr(GArray) pids = proc_tree_list(threads->tree);
    for (guint p = 0; p < pids->len; p++) {
        pid_t pid = g_array_index(pids, pid_t, p);
        g_autoptr(GArray) tids = proc_list_threads(pid);
        for (guint i = 0; i < tids->len; i++) {
            Thread *thread = find_or_add_thread(threads, pid, g_array_index(tids, pid_t, i));
            thread->listing = threads->listings;
            char name[TASK_NAME_SIZE];
            bool told = thread->name && threads->hears_of_tasks;
            bool escaped = has_escaped(thread);
            if ((!told || escaped) && proc_read_thread_name(pid, thread->tid, name))
                thread_set_name(threads, thread, name);
            if (escaped)
                threads->escaped = thread->name;
            visit(threads, thread, t);
        }
    }
}

void threads_read_all(Threads *threads, double t)
{
    visit_listed(threads, t, thread_read);
}

void threads_end_missing(Threads *threads, double t)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, threads->live);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Thread *thread = value;
        /* One born since the last listing may be in a process that the tree has yet to find. */
        bool may_be_unfound = threads->hears_of_tasks && thread->born_t >= threads->listed_t;
        if (thread->listing == threads->listings || (may_be_unfound && !has_exited(thread)))
            continue;
        end_thread(threads, thread, t);
        if (!thread->awaits_report)
            g_hash_table_iter_remove(&each);
    }
    threads->listed_t = t;
}

static void begin_running_thread(Threads *threads, Thread *thread, G_GNUC_UNUSED double t)
{
    thread->will_report = false;
    thread_skip_past(threads, thread);
    thread_start_counting(threads, thread, 0);
    thread->was_uncounted = !thread->counters;
}

void threads_begin(Threads *threads, pid_t child, const char *name)
{
    if (!child) {
        visit_listed(threads, 0, begin_running_thread);
        return;
    }
    threads->awaits_exec = true;
    g_autofree char *cut = g_strndup(name, TASK_NAME_SIZE - 1);
    Thread *thread = add_thread(threads, child, child, 0);
    thread_set_name(threads, thread, cut);
    thread->will_report = false;
    thread->counters = thread_counters_open(threads->counters, child, true);
    thread->was_uncounted = !thread->counters;
}

void threads_read_named(Threads *threads, double t, const GRegex *names)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, threads->live);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Thread *thread = value;
        if (thread->name && !has_exited(thread) &&
            g_regex_match(names, thread->name->text, 0, NULL))
            thread_read(threads, thread, t);
    }
}

double threads_cpu_so_far(const Threads *threads, const GRegex *names)
{
    double cpu_s = 0;
    EACH_POINTER (const ThreadName, name, threads->names)
        cpu_s += pattern_matches(names, name->text) ? name->cpu_s : 0;
    return cpu_s;
}
