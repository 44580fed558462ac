#include "record/sampler/waits/waits.h"

#include "base/clock.h"
#include "base/each.h"
#include "data/profile/waiting.h"
#include "record/sampler/waits/account.h"

#include <math.h>

enum { MOST_LOOKS_AT_ONCE = 8, LOG_CAPACITY = 1 << 17 };
/* A thread is idle while its CPU is under this share of what the busiest used in its lifetime. */
static const double IDLE_SHARE = 0.02;
static const double NOTABLE_SHARE = 0.1;

typedef struct {
    pid_t pid, tid;
    WaitAccount account;
    guint place;              /* in `unseen`, plus one; or 0 */
    bool is_forbidden;        /* this user may not look at it */
    bool has_run;             /* since the last cut */
    double ran_at_cut_ns;     /* the account's figure then */
    double busiest_before_ns; /* the figure of all threads at its birth */
} Waiter;

struct Waits {
    Recorder *recorder;
    GHashTable *waiters; /* by tid */
    GPtrArray *unseen;   /* those that are blocked, and have not been looked at since */
    /* Of WaitExamples, by the site of a name, for threads that end before any look finds them. */
    GHashTable *examples_by_name;
    double busiest_ns; /* the CPU of the busiest thread between each two cuts, summed */
    bool lost_switches, lost_since_cut;

    GHashTable *slice; /* of double, by stack: the nanoseconds since the last cut */
    SampleLog log;
    double all_ns, forbidden_ns;
};

static void free_waiter(void *waiter)
{
    wait_account_clear(&((Waiter *)waiter)->account);
    g_free(waiter);
}

Waits *waits_new(Recorder *recorder)
{
    Waits *waits = g_new(Waits, 1);
    *waits = (Waits){recorder, g_hash_table_new_full(NULL, NULL, NULL, free_waiter),
                     g_ptr_array_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     .slice = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    sample_log_init(&waits->log, LOG_CAPACITY);
    return waits;
}

void waits_free(Waits *waits)
{
    g_hash_table_unref(waits->waiters);
    g_ptr_array_unref(waits->unseen);
    g_hash_table_unref(waits->examples_by_name);
    g_hash_table_unref(waits->slice);
    sample_log_clear(&waits->log);
    g_free(waits);
}

/* The zeroed block of `size` bytes that a table keeps for `key`. */
static void *find_block(GHashTable *table, uint32_t key, size_t size)
{
    void *block = g_hash_table_lookup(table, GUINT_TO_POINTER(key));
    if (!block)
        g_hash_table_insert(table, GUINT_TO_POINTER(key), block = g_malloc0(size));
    return block;
}

static void set_unseen(Waits *waits, Waiter *waiter, bool is_unseen)
{
    GPtrArray *unseen = waits->unseen;
    if (is_unseen && waiter->place == 0) {
        g_ptr_array_add(unseen, waiter);
        waiter->place = unseen->len;
    } else if (!is_unseen && waiter->place > 0) {
        ((Waiter *)unseen->pdata[unseen->len - 1])->place = waiter->place;
        g_ptr_array_remove_index_fast(unseen, waiter->place - 1);
        waiter->place = 0;
    }
}

static Waiter *add_waiter(Waits *waits, pid_t pid, pid_t tid, WaitAccount account)
{
    Waiter *former = g_hash_table_lookup(waits->waiters, GINT_TO_POINTER(tid));
    if (former)
        set_unseen(waits, former, false);
    Waiter *waiter = g_new(Waiter, 1);
    *waiter = (Waiter){pid, tid, account, .has_run = true, .busiest_before_ns = waits->busiest_ns};
    ThreadSchedule schedule;
    if (isnan(account.delay_ns) && proc_read_thread_schedule(pid, tid, &schedule))
        waiter->account.delay_ns = schedule.delay_s * 1e9;
    g_hash_table_insert(waits->waiters, GINT_TO_POINTER(tid), waiter);
    set_unseen(waits, waiter, account.state == THREAD_BLOCKED);
    return waiter;
}

static uint32_t find_part_stack(Recorder *recorder, Thread *thread, const WaitPart *part)
{
    uint32_t stack = part->stack;
    if (stack == 0)
        stack = recorder_name_thread(recorder, thread);
    else if (part->kind == PART_WOKEN)
        stack = stack_tree_node(&recorder->stacks, stack)->parent;
    if (part->kind != PART_BLOCKED)
        return recorder_add_marker(recorder, stack, MARKER_RUNNABLE);
    return part->stack ? stack : recorder_add_marker(recorder, stack, MARKER_UNSAMPLED);
}

static void add_to_slice(Waits *waits, const Waiter *waiter, Thread *thread, const WaitPart *part)
{
    if (part->ns <= 0)
        return;
    uint32_t stack = find_part_stack(waits->recorder, thread, part);
    if (waiter->account.ran_ns < IDLE_SHARE * (waits->busiest_ns - waiter->busiest_before_ns))
        stack = recorder_add_marker(waits->recorder, stack, MARKER_IDLE);
    *(double *)find_block(waits->slice, stack, sizeof(double)) += part->ns;
    waits->all_ns += part->ns;
    waits->forbidden_ns += waiter->is_forbidden && part->stack == 0 ? part->ns : 0;
}

/* Moves the account's parts into the slice. The account must have been advanced to `now_ns`. */
static void settle(Waits *waits, Waiter *waiter, uint64_t now_ns)
{
    WaitAccount *account = &waiter->account;
    Thread *thread = tasks_find(&waits->recorder->tasks, waiter->tid);
    WaitPart missing = {.kind = waits->lost_since_cut ? PART_BLOCKED : PART_PREEMPTED};
    ThreadSchedule schedule;
    wait_account_fill_in(account, &account->examples);
    if (waiter->has_run && proc_read_thread_schedule(waiter->pid, waiter->tid, &schedule) &&
        schedule.cpu_s > 0)
        missing.ns = wait_account_reconcile(
            account, (WaitClocks){schedule.cpu_s * 1e9, schedule.delay_s * 1e9,
                                  (double)(clock_now_ns() - now_ns)});
    waiter->has_run = account->state == THREAD_RUNNING;
    if (thread) {
        EACH (const WaitPart, part, account->parts)
            add_to_slice(waits, waiter, thread, part);
        add_to_slice(waits, waiter, thread, &missing);
    }
    g_array_set_size(account->parts, 0);
}

/* Before a thread exits or takes another name. */
static void settle_under_name(Waits *waits, Waiter *waiter, uint64_t now_ns)
{
    WaitAccount *account = &waiter->account;
    Thread *thread = tasks_find(&waits->recorder->tasks, waiter->tid);
    wait_account_advance(account, now_ns, false);
    if (thread && account->parts->len > 0) {
        WaitExamples *shared = find_block(
            waits->examples_by_name, recorder_name_thread(waits->recorder, thread), sizeof *shared);
        for (size_t i = 0; i < WAIT_CLASSES; i++)
            shared->stacks[i] = account->examples.stacks[i] ?: shared->stacks[i];
        wait_account_fill_in(account, shared);
    }
    settle(waits, waiter, now_ns);
}

static void note_switch(Waits *waits, Waiter *waiter, const PerfRecord *record)
{
    int state = !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? THREAD_RUNNING
                : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_PREEMPTED
                                                                     : THREAD_BLOCKED;
    uint32_t stack =
        state == THREAD_PREEMPTED ? recorder_last_stack(waits->recorder, record->tid) : 0;
    wait_account_switch(&waiter->account, state, record->time_ns, stack);
    set_unseen(waits, waiter, state == THREAD_BLOCKED);
    waiter->has_run = true;
}

static void note_name(Waits *waits, Waiter *waiter, const PerfRecord *record)
{
    if (waiter) {
        settle_under_name(waits, waiter, record->time_ns);
        /* Its stacks begin with the old name. */
        waiter->account.examples = (WaitExamples){0};
        waiter->account.stack = 0;
        set_unseen(waits, waiter, waiter->account.state == THREAD_BLOCKED);
    } else if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        add_waiter(waits, record->pid, record->tid,
                   wait_account_make(THREAD_RUNNING, record->time_ns, false));
    }
}

void waits_add(Waits *waits, const PerfRecord *record)
{
    Waiter *waiter = g_hash_table_lookup(waits->waiters, GINT_TO_POINTER(record->tid));
    if (record->type == PERF_RECORD_SWITCH && waiter) {
        note_switch(waits, waiter, record);
    } else if (record->type == PERF_RECORD_FORK) {
        add_waiter(waits, record->pid, record->tid,
                   wait_account_make(THREAD_PREEMPTED, record->time_ns, true));
    } else if (record->type == PERF_RECORD_COMM) {
        note_name(waits, waiter, record);
    } else if (record->type == PERF_RECORD_EXIT && waiter) {
        settle_under_name(waits, waiter, record->time_ns);
        set_unseen(waits, waiter, false);
        g_hash_table_remove(waits->waiters, GINT_TO_POINTER(record->tid));
    }
}

static int read_state(pid_t pid, pid_t tid)
{
    ProcStat stat;
    bool is_blocked = proc_read_thread_stat(pid, tid, &stat) && stat.state != 'R' && !stat.exiting;
    return is_blocked ? THREAD_BLOCKED : THREAD_RUNNING;
}

void waits_adopt(Waits *waits, pid_t tid, uint64_t now_ns)
{
    const Thread *thread = tasks_find(&waits->recorder->tasks, tid);
    if (!thread || g_hash_table_contains(waits->waiters, GINT_TO_POINTER(tid)))
        return;
    pid_t pid = thread->process->pid;
    ProcStat stat;
    if (proc_read_thread_stat(pid, tid, &stat) && !stat.exiting)
        add_waiter(waits, pid, tid, wait_account_make(read_state(pid, tid), now_ns, false));
}

void waits_recover(Waits *waits, uint64_t now_ns)
{
    waits->lost_switches = waits->lost_since_cut = true;
    g_autoptr(GList) tids = g_hash_table_get_keys(waits->recorder->tasks.threads);
    for (const GList *tid = tids; tid; tid = tid->next) {
        Waiter *waiter = g_hash_table_lookup(waits->waiters, tid->data);
        int state = waiter ? read_state(waiter->pid, waiter->tid) : 0;
        if (!waiter || state == (int)waiter->account.state)
            continue;
        wait_account_switch(&waiter->account, state, now_ns, 0);
        set_unseen(waits, waiter, state == THREAD_BLOCKED);
        waiter->has_run = true;
    }
}

static void look_at(Waits *waits, Waiter *waiter)
{
    ThreadCall call;
    CallReading reading = proc_read_thread_call(waiter->pid, waiter->tid, &call);
    waiter->is_forbidden = reading == CALL_FORBIDDEN;
    if (reading != CALL_BLOCKED)
        return;
    PerfRecord record = {PERF_RECORD_SAMPLE, .pid = waiter->pid, .tid = waiter->tid};
    uint32_t stack = recorder_look(waits->recorder, &record, &call);
    wait_account_note_look(&waiter->account, stack, record.time_ns);
}

void waits_look(Waits *waits)
{
    GPtrArray *unseen = waits->unseen;
    for (int looks = 0; looks < MOST_LOOKS_AT_ONCE && unseen->len > 0; looks++) {
        Waiter *waiter = unseen->pdata[g_random_int_range(0, (gint32)unseen->len)];
        set_unseen(waits, waiter, false);
        look_at(waits, waiter);
    }
}

bool waits_look_at_overdue(Waits *waits, uint64_t now_ns)
{
    guint before = waits->unseen->len;
    for (guint i = before; i-- > 0;) {
        Waiter *waiter = waits->unseen->pdata[i];
        if (!wait_account_is_overdue(&waiter->account, now_ns))
            continue;
        set_unseen(waits, waiter, false);
        look_at(waits, waiter);
    }
    return waits->unseen->len < before;
}

static void log_slice(Waits *waits, uint64_t now_ns)
{
    double t = (double)(int64_t)(now_ns - waits->recorder->origin_ns) / 1e9;
    GHashTableIter each;
    g_hash_table_iter_init(&each, waits->slice);
    for (void *stack, *ns; g_hash_table_iter_next(&each, &stack, &ns);)
        sample_log_add(&waits->log, t, GPOINTER_TO_UINT(stack), (uint64_t) * (double *)ns);
    g_hash_table_remove_all(waits->slice);
}

void waits_cut(Waits *waits, uint64_t now_ns, bool is_last)
{
    g_autoptr(GList) all = g_hash_table_get_values(waits->waiters);
    double busiest_ns = 0;
    for (const GList *each = all; each; each = each->next) {
        Waiter *waiter = each->data;
        wait_account_advance(&waiter->account, now_ns, is_last);
        busiest_ns = MAX(busiest_ns, waiter->account.ran_ns - waiter->ran_at_cut_ns);
        waiter->ran_at_cut_ns = waiter->account.ran_ns;
    }
    waits->busiest_ns += busiest_ns;
    for (const GList *each = all; each; each = each->next) {
        Waiter *waiter = each->data;
        settle(waits, waiter, now_ns);
        /* An exec by another thread ends this one with no record. */
        if (!tasks_find(&waits->recorder->tasks, waiter->tid)) {
            set_unseen(waits, waiter, false);
            g_hash_table_remove(waits->waiters, GINT_TO_POINTER(waiter->tid));
        }
    }
    waits->lost_since_cut = false;
    log_slice(waits, now_ns);
}

GArray *waits_finish(Waits *waits, Warnings *warnings)
{
    if (waits->forbidden_ns > NOTABLE_SHARE * waits->all_ns)
        warnings_add(warnings,
                     "%.0f%% of the waiting is [unsampled], as this user may not read where those "
                     "threads are blocked; let simmer start the program, set "
                     "kernel.yama.ptrace_scope to 0, or run simmer as root.",
                     100 * waits->forbidden_ns / waits->all_ns);
    if (waits->lost_switches)
        warnings_add(warnings,
                     "Some context switches were lost because simmer could not empty the kernel's "
                     "rings in time, so the graph of waiting is less exact; leave simmer a free "
                     "CPU, or raise 'ulimit -l'.");
    return g_steal_pointer(&waits->log.samples);
}
