#include "launch/threads.h"

#include "base/clock.h"
#include "proc/procfs.h"

#include <math.h>
#include <string.h>

enum { MOST_CHARGES = 200000, MOST_SHORT_SINGLES = 2000, MOST_SINGLES = 10000 };
enum { TASK_CLOCK = COLUMN_COUNTERS + COUNTER_TASK_CLOCK };
/* A name given this soon after birth is the thread's name from the start. */
static const double NAMING_S = 0.02;
/* How long the two sources of news of an exit may be apart. */
static const double EXIT_NEWS_S = 0.15;

typedef struct {
    pid_t pid, tid;
    ThreadName *name;
    GHashTable *counted_names; /* in whose `threads` it is included */
    uint32_t single;
    unsigned listing; /* the last one that it was in */
    bool inherits;    /* it reports its totals when it exits */
    bool closed;      /* its exit has been charged; /proc may show it a little longer */

    double born_t, charged_t;
    double exit_t, exit_known_t; /* NaN until then */
    ThreadCounters *counters;    /* its own, since `counted_from_t`; or NULL */
    double counted_from_t;
    double charged[COLUMNS_MOST]; /* CPU since its birth; counts of its own counters */
    double totals[COLUMNS_MOST];  /* as reported at its exit */
} Thread;

static size_t count_columns(const Threads *threads)
{
    return COLUMN_COUNTERS + counters_count(threads->counters);
}

static void free_thread(void *pointer)
{
    Thread *thread = pointer;
    g_clear_pointer(&thread->counters, thread_counters_close);
    g_hash_table_unref(thread->counted_names);
    g_free(thread);
}

static void free_name(void *name)
{
    g_free(((ThreadName *)name)->text);
    g_free(name);
}

Threads *threads_new(ProcTree *tree, Counters *counters)
{
    Threads *threads = g_new(Threads, 1);
    *threads = (Threads){
        .names = g_ptr_array_new_with_free_func(free_name),
        .singles = g_array_new(false, false, sizeof(SingleThread)),
        .tree = tree,
        .counters = counters,
        .name_index = g_hash_table_new(g_str_hash, g_str_equal),
        .live = g_hash_table_new_full(NULL, NULL, NULL, free_thread),
        .exiting = g_ptr_array_new(),
    };
    threads->ledger = ledger_new(count_columns(threads), MOST_CHARGES);
    return threads;
}

void threads_free(Threads *threads)
{
    ledger_free(threads->ledger);
    g_ptr_array_unref(threads->exiting);
    g_hash_table_unref(threads->live);
    g_hash_table_unref(threads->name_index);
    g_array_unref(threads->singles);
    g_ptr_array_unref(threads->names);
    g_free(threads);
}

static ThreadName *intern_name(Threads *threads, const char *text)
{
    ThreadName *name = g_hash_table_lookup(threads->name_index, text);
    if (name)
        return name;
    name = g_new(ThreadName, 1);
    *name = (ThreadName){.text = g_strdup(text), .number = threads->names->len};
    g_ptr_array_add(threads->names, name);
    g_hash_table_insert(threads->name_index, name->text, name);
    return name;
}

static Thread *find_thread(const Threads *threads, pid_t tid)
{
    return g_hash_table_lookup(threads->live, GINT_TO_POINTER(tid));
}

static Thread *add_thread(Threads *threads, pid_t pid, pid_t tid, double born_t)
{
    Thread *thread = g_new(Thread, 1);
    *thread = (Thread){.pid = pid,
                       .tid = tid,
                       .counted_names = g_hash_table_new(NULL, NULL),
                       .single = THREAD_UNLISTED,
                       .inherits = true,
                       .born_t = born_t,
                       .charged_t = born_t,
                       .exit_t = NAN,
                       .exit_known_t = NAN};
    g_hash_table_insert(threads->live, GINT_TO_POINTER(tid), thread);
    return thread;
}

/* A thread whose birth was not seen was born since the last listing. */
static Thread *find_or_add_thread(Threads *threads, pid_t pid, pid_t tid)
{
    Thread *thread = find_thread(threads, tid);
    return thread ? thread : add_thread(threads, pid, tid, threads->listed_t);
}

static void charge(Threads *threads, Thread *thread, Span span, const double *amounts)
{
    if (!thread->name)
        thread->name = intern_name(threads, "[unknown]");
    size_t most_singles = thread->counters ? MOST_SINGLES : MOST_SHORT_SINGLES;
    if (thread->single == THREAD_UNLISTED && threads->singles->len < most_singles) {
        thread->single = threads->singles->len;
        g_array_append_val(threads->singles, ((SingleThread){thread->pid, thread->tid}));
    }
    if (thread->single != THREAD_UNLISTED)
        g_array_index(threads->singles, SingleThread, thread->single).name = thread->name;
    thread->name->threads += g_hash_table_add(thread->counted_names, thread->name);
    thread->name->cpu_s += amounts[COLUMN_CPU];
    ledger_charge(threads->ledger, span, (Account){thread->name->number, thread->single}, amounts);
}

/* Fills `spent` with what has not been charged yet. Returns false if the thread has gone. */
static bool read_spent(const Threads *threads, const Thread *thread, double *spent)
{
    double cpu_s = proc_read_thread_cpu(thread->pid, thread->tid);
    memset(spent, 0, COLUMNS_MOST * sizeof(double));
    if (!(cpu_s > thread->charged[COLUMN_CPU]))
        return !isnan(cpu_s);
    spent[COLUMN_CPU] = cpu_s;
    if (thread->counters)
        thread_counters_read(thread->counters, spent + COLUMN_COUNTERS);
    for (size_t column = 0; column < count_columns(threads); column++)
        spent[column] = MAX(spent[column] - thread->charged[column], 0);
    return true;
}

static void charge_until(Threads *threads, Thread *thread, double t, const double *spent)
{
    charge(threads, thread, (Span){thread->charged_t, t}, spent);
    for (size_t column = 0; column < count_columns(threads); column++)
        thread->charged[column] += spent[column];
    thread->charged_t = MAX(thread->charged_t, t);
}

static void read_thread(Threads *threads, Thread *thread, double t)
{
    double spent[COLUMNS_MOST];
    bool exiting = !isnan(thread->exit_known_t) && !thread->closed;
    if (exiting || !read_spent(threads, thread, spent))
        return;
    if (!thread->counters && !thread->closed) {
        thread->counters = thread_counters_open(threads->counters, thread->tid, false);
        thread->counted_from_t = t;
    }
    charge_until(threads, thread, t, spent);
}

/* The news comes late. All the CPU that could fit between the renaming and now goes to the new
 * name, which is exact for a busy thread and for one that slept until then. */
static void rename_thread(Threads *threads, Thread *thread, const char *text, double t)
{
    ThreadName *name = intern_name(threads, text);
    double spent[COLUMNS_MOST];
    if (thread->name && thread->name != name && t - thread->born_t > NAMING_S &&
        read_spent(threads, thread, spent)) {
        double since_s = (double)(clock_now_ns() - threads->origin_ns) * 1e-9 - t;
        double before = spent[COLUMN_CPU] > since_s ? 1 - since_s / spent[COLUMN_CPU] : 0;
        for (size_t column = 0; column < count_columns(threads); column++)
            spent[column] *= before;
        if (before > 0)
            charge_until(threads, thread, t, spent);
        thread->charged_t = MAX(thread->charged_t, t);
    }
    thread->name = name;
}

static void close_thread(Threads *threads, Thread *thread)
{
    double exit_t = isnan(thread->exit_t) ? thread->exit_known_t : thread->exit_t;
    double spent[COLUMNS_MOST] = {0}, early[COLUMNS_MOST] = {0};
    bool had_counters = thread->counters != NULL;
    if (had_counters)
        thread_counters_read(thread->counters, spent + COLUMN_COUNTERS);
    for (size_t column = COLUMN_COUNTERS; column < count_columns(threads); column++) {
        early[column] = fmax(thread->totals[column] - spent[column], 0);
        spent[column] = MAX(spent[column] - thread->charged[column], 0);
    }
    /* /proc has forgotten the thread, so its last CPU is known only from task-clock. */
    spent[COLUMN_CPU] = had_counters
                            ? spent[TASK_CLOCK] * 1e-9
                            : MAX(early[TASK_CLOCK] * 1e-9 - thread->charged[COLUMN_CPU], 0);
    charge(threads, thread, (Span){thread->born_t, had_counters ? thread->counted_from_t : exit_t},
           early);
    charge_until(threads, thread, exit_t, spent);
    g_clear_pointer(&thread->counters, thread_counters_close);
    thread->closed = true;
}

static void note_exit(Threads *threads, Thread *thread)
{
    if (!isnan(thread->exit_known_t))
        return;
    thread->exit_known_t = (double)(clock_now_ns() - threads->origin_ns) * 1e-9;
    g_ptr_array_add(threads->exiting, thread);
}

static void note_birth(Threads *threads, const TaskEvent *event, double t)
{
    Thread *thread = find_thread(threads, event->tid),
           *parent = find_thread(threads, event->parent_tid);
    if (!thread || thread->closed)
        thread = add_thread(threads, event->pid, event->tid, t);
    else if (thread->charged[COLUMN_CPU] == 0)
        thread->born_t = thread->charged_t = t;
    if (!thread->name && parent)
        thread->name = parent->name;
    if (event->pid == event->tid)
        proc_tree_note_birth(threads->tree, event->pid, event->parent_pid);
}

void threads_note(Threads *threads, const TaskEvent *event)
{
    double t = MAX((double)(int64_t)(event->time_ns - threads->origin_ns) * 1e-9, 0);
    if (event->kind == TASK_MAPPED)
        return;
    if (event->kind == TASK_BORN) {
        note_birth(threads, event, t);
        return;
    }
    Thread *thread = find_or_add_thread(threads, event->pid, event->tid);
    if (event->kind == TASK_EXITED) {
        thread->exit_t = t;
        note_exit(threads, thread);
    } else {
        rename_thread(threads, thread, event->name, t);
    }
}

static void note_totals(pid_t pid, pid_t tid, const double *counts, void *context)
{
    Threads *threads = context;
    Thread *thread = find_or_add_thread(threads, pid, tid);
    memcpy(thread->totals + COLUMN_COUNTERS, counts,
           counters_count(threads->counters) * sizeof *counts);
    note_exit(threads, thread);
    proc_tree_note_thread_exit(threads->tree, pid, counts[COUNTER_TASK_CLOCK] * 1e-9);
}

void threads_collect_exits(Threads *threads)
{
    counters_read_exits(threads->counters, note_totals, threads);
}

static bool is_fully_reported(const Thread *thread)
{
    return !isnan(thread->exit_t) && (!thread->inherits || thread->totals[TASK_CLOCK] > 0);
}

void threads_close_exited(Threads *threads, double t, bool ending)
{
    guint kept = 0;
    for (guint i = 0; i < threads->exiting->len; i++) {
        Thread *thread = threads->exiting->pdata[i];
        if (ending || is_fully_reported(thread) || t - thread->exit_known_t > EXIT_NEWS_S)
            close_thread(threads, thread);
        else
            threads->exiting->pdata[kept++] = thread;
    }
    g_ptr_array_set_size(threads->exiting, (int)kept);
}

/* Returns whether the thread can be forgotten. */
static gboolean note_if_missing(G_GNUC_UNUSED void *tid, void *value, void *context)
{
    Threads *threads = context;
    Thread *thread = value;
    /* One that was born since the last listing may be in a process that the tree has yet to find.
     */
    if (thread->listing == threads->listings ||
        (!thread->closed && thread->born_t >= threads->listed_t))
        return false;
    if (!thread->closed)
        note_exit(threads, thread);
    return thread->closed;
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
            bool told = thread->name && counters_is_counting(threads->counters, COUNTER_TASK_CLOCK);
            if (!told && proc_read_thread_name(pid, thread->tid, name))
                thread->name = intern_name(threads, name);
            visit(threads, thread, t);
        }
    }
}

void threads_read_all(Threads *threads, double t)
{
    visit_listed(threads, t, read_thread);
    g_hash_table_foreach_remove(threads->live, note_if_missing, threads);
    threads->listed_t = t;
}

static void begin_running_thread(Threads *threads, Thread *thread, G_GNUC_UNUSED double t)
{
    thread->inherits = false;
    thread->counters = thread_counters_open(threads->counters, thread->tid, false);
    thread->charged[COLUMN_CPU] = fmax(proc_read_thread_cpu(thread->pid, thread->tid), 0);
}

void threads_begin(Threads *threads, pid_t child, const char *name)
{
    if (!child) {
        visit_listed(threads, 0, begin_running_thread);
        return;
    }
    g_autofree char *cut = g_strndup(name, TASK_NAME_SIZE - 1);
    Thread *thread = add_thread(threads, child, child, 0);
    thread->name = intern_name(threads, cut);
    thread->inherits = false;
    thread->counters = thread_counters_open(threads->counters, child, true);
}

void threads_set_origin(Threads *threads, uint64_t origin_ns)
{
    threads->origin_ns = origin_ns;
}

static bool name_matches(const ThreadName *name, const GRegex *names)
{
    /* A regex that was compiled for UTF-8 must not be given anything else. */
    g_autofree char *text = g_utf8_make_valid(name->text, -1);
    return g_regex_match(names, text, 0, NULL);
}

void threads_read_named(Threads *threads, double t, const GRegex *names)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, threads->live);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        Thread *thread = value;
        if (thread->name && !thread->closed && name_matches(thread->name, names))
            read_thread(threads, thread, t);
    }
}

double threads_cpu_so_far(const Threads *threads, const GRegex *names)
{
    double cpu_s = 0;
    for (guint i = 0; i < threads->names->len; i++) {
        const ThreadName *name = threads->names->pdata[i];
        cpu_s += name_matches(name, names) ? name->cpu_s : 0;
    }
    return cpu_s;
}

typedef struct {
    const bool *wanted;
    double *cpu_s;
} CpuQuery;

static void add_if_wanted(const Charge *spent, size_t span, double share, void *context)
{
    CpuQuery *query = context;
    if (query->wanted[spent->account.name])
        query->cpu_s[span] += spent->amounts[COLUMN_CPU] * share;
}

void threads_add_cpu(const Threads *threads, const GRegex *names, const Span *spans, size_t count,
                     double *cpu_s)
{
    g_autofree bool *wanted = g_new(bool, threads->names->len);
    for (guint i = 0; i < threads->names->len; i++)
        wanted[i] = name_matches(threads->names->pdata[i], names);
    ledger_visit(threads->ledger, spans, count, add_if_wanted, &(CpuQuery){wanted, cpu_s});
}

static int busier_first(const void *a, const void *b)
{
    double difference = (*(ThreadName *const *)b)->cpu_s - (*(ThreadName *const *)a)->cpu_s;
    return (difference > 0) - (difference < 0);
}

GPtrArray *threads_busiest_names(const Threads *threads)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < threads->names->len; i++) {
        if (((ThreadName *)threads->names->pdata[i])->threads > 0)
            g_ptr_array_add(names, threads->names->pdata[i]);
    }
    g_ptr_array_sort(names, busier_first);
    return names;
}
