#include "record/proc/tree.h"

#include "base/each.h"
#include "record/proc/procfs.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_PASSES = 8, NOTE_LIFE_READINGS = 3 };
/* /proc gives the children's user and system time each in whole ticks of 10 ms. */
static const double ROUNDING_S = 0.02;
/* The kernel counts RSS in batches of pages for each CPU, so a small figure can be far out. */
static const double ROUGH_RSS_MIB = 1;

typedef struct {
    pid_t pid;
    ProcStat stat;
    double own_s;
    double exited_threads_s; /* by perf events: all of `own_s`, once the process has ended */
    double children_s;       /* of those it waited for: /proc's figure, less its rounding */
    double departed_s;       /* of children gone since the last reading */
    bool has_departures;     /* whether there were any */
    uint64_t last_waited;    /* the reading at which it had last waited for a child */
    bool had_children, signalled;
} Member;

/* What perf events said of a process, until it is known whether /proc saw it too. */
typedef struct {
    pid_t parent;
    double cpu_s;
    uint64_t reading;
} Note;

struct ProcTree {
    pid_t self;
    pid_t ancestor; /* 0 for a tree that was already running */
    const KeeperShared *keeper;
    GPtrArray *members; /* parents first */
    GHashTable *by_pid;
    GHashTable *strangers; /* pids that the last scan found outside the tree */
    GHashTable *notes;     /* pid to Note */
    uint64_t reading;
    double unwaited_s; /* of processes whose CPU no member or keeper collected */
    bool lost_process; /* since the last reading */
    TreeUsage last;
};

static Member *find_member(const ProcTree *tree, pid_t pid)
{
    return g_hash_table_lookup(tree->by_pid, GINT_TO_POINTER(pid));
}

static void add_member(ProcTree *tree, pid_t pid, const ProcStat *stat)
{
    Member *member = g_new(Member, 1);
    *member = (Member){
        .pid = pid, .stat = *stat, .last_waited = stat->children_faults ? tree->reading : 0};
    g_ptr_array_add(tree->members, member);
    g_hash_table_insert(tree->by_pid, GINT_TO_POINTER(pid), member);
}

static ProcTree *new_tree(void)
{
    ProcTree *tree = g_new0(ProcTree, 1);
    tree->self = getpid();
    tree->members = g_ptr_array_new_with_free_func(g_free);
    tree->by_pid = g_hash_table_new(NULL, NULL);
    tree->strangers = g_hash_table_new(NULL, NULL);
    tree->notes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tree->reading = NOTE_LIFE_READINGS;
    return tree;
}

ProcTree *proc_tree_new_below(pid_t ancestor, const KeeperShared *keeper)
{
    ProcTree *tree = new_tree();
    tree->ancestor = ancestor;
    tree->keeper = keeper;
    ProcStat stat;
    if (keeper && proc_read_stat(keeper->child, &stat)) {
        /* The child is still held, so nothing else can be in the tree yet. */
        add_member(tree, keeper->child, &stat);
        g_autoptr(GArray) pids = proc_list_processes();
        for (guint i = 0; i < pids->len; i++)
            g_hash_table_add(tree->strangers, GINT_TO_POINTER(g_array_index(pids, pid_t, i)));
    }
    return tree;
}

ProcTree *proc_tree_new_from(pid_t root)
{
    ProcTree *tree = new_tree();
    ProcStat stat;
    if (proc_read_stat(root, &stat))
        add_member(tree, root, &stat);
    proc_tree_scan(tree);
    return tree;
}

void proc_tree_free(ProcTree *tree)
{
    g_ptr_array_unref(tree->members);
    g_hash_table_unref(tree->by_pid);
    g_hash_table_unref(tree->strangers);
    g_hash_table_unref(tree->notes);
    g_free(tree);
}

/* Returns whether the process is in the tree. If it is, but was not known to be, adds it after its
 * parents. */
static bool admit(ProcTree *tree, pid_t pid)
{
    if (find_member(tree, pid))
        return true;
    if (pid == tree->self || g_hash_table_contains(tree->strangers, GINT_TO_POINTER(pid)))
        return false;
    ProcStat stat, again;
    if (!proc_read_stat(pid, &stat))
        return false;
    bool belongs =
        (stat.parent > 0 && (stat.parent == tree->ancestor || admit(tree, stat.parent))) ||
        g_hash_table_contains(tree->notes, GINT_TO_POINTER(pid));
    if (belongs)
        add_member(tree, pid, &stat);
    else if (proc_read_stat(pid, &again) && again.parent != stat.parent)
        return admit(tree, pid); /* its parent died just now */
    else
        g_hash_table_add(tree->strangers, GINT_TO_POINTER(pid));
    return belongs;
}

void proc_tree_scan(ProcTree *tree)
{
    if (tree->keeper && keeper_state_read(tree->keeper).tree_empty)
        return;
    /* /proc/PID/task/TID/children would cost a file per thread, and not every kernel has it. */
    g_autoptr(GArray) pids = proc_list_processes();
    GHashTable *strangers = g_hash_table_new(NULL, NULL);
    EACH (const pid_t, pid, pids)
        if (!admit(tree, *pid))
            g_hash_table_add(strangers, GINT_TO_POINTER(*pid));
    g_hash_table_unref(tree->strangers);
    tree->strangers = strangers;
}

static Note *find_note(ProcTree *tree, pid_t pid)
{
    Note *note = g_hash_table_lookup(tree->notes, GINT_TO_POINTER(pid));
    if (!note)
        g_hash_table_insert(tree->notes, GINT_TO_POINTER(pid), note = g_new0(Note, 1));
    note->reading = tree->reading;
    return note;
}

void proc_tree_note_birth(ProcTree *tree, pid_t pid, pid_t parent)
{
    find_note(tree, pid)->parent = parent;
    g_hash_table_remove(tree->strangers, GINT_TO_POINTER(pid));
}

void proc_tree_note_thread_exit(ProcTree *tree, pid_t pid, double cpu_s)
{
    find_note(tree, pid)->cpu_s += cpu_s;
}

/* Returns whether the note can now be dropped. */
static gboolean apply_note(void *pid, void *value, void *context)
{
    ProcTree *tree = context;
    Note *note = value;
    if (note->reading + 1 == tree->reading)
        admit(tree, GPOINTER_TO_INT(pid));
    Member *member = find_member(tree, GPOINTER_TO_INT(pid));
    Member *parent = find_member(tree, note->parent);
    if (parent)
        parent->had_children = true;
    if (member) {
        member->exited_threads_s += note->cpu_s;
    } else if (parent) {
        parent->departed_s += note->cpu_s;
        parent->has_departures = true;
        note->cpu_s = 0;
    }
    return member || tree->reading - note->reading >= NOTE_LIFE_READINGS;
}

/* Returns false if the process has been reaped. The clock is read first: a process whose CPU has
 * already gone to its parent is in state X by then. */
static bool read_member(const ProcTree *tree, Member *member)
{
    double own_s = proc_read_cpu(member->pid);
    ProcStat stat;
    if (isnan(own_s) || !proc_read_stat(member->pid, &stat) || stat.state == 'X' ||
        stat.start_time != member->stat.start_time)
        return false;
    if (stat.children_faults != member->stat.children_faults)
        member->last_waited = tree->reading;
    if (stat.state == 'Z' && stat.threads > 1)
        stat.rss_mib = proc_read_rss_without_leader(member->pid);
    else if (!stat.exiting && stat.rss_mib < ROUGH_RSS_MIB)
        stat.rss_mib = fmax(stat.rss_mib, proc_read_exact_rss(member->pid));
    member->own_s = own_s;
    member->stat = stat;
    return true;
}

static void add_unwaited(ProcTree *tree, double cpu_s)
{
    tree->unwaited_s += cpu_s;
    tree->lost_process = true;
}

static void remove_member(ProcTree *tree, guint index)
{
    Member *member = tree->members->pdata[index], *parent = find_member(tree, member->stat.parent);
    double cpu_s = MAX(member->own_s, member->exited_threads_s) + member->children_s;
    if (parent) {
        parent->departed_s += cpu_s;
        parent->has_departures = true;
    } else if (!tree->keeper) {
        add_unwaited(tree, cpu_s);
    }
    /* If it had children and was never seen to wait for one, their CPU time may be lost. */
    tree->lost_process |= member->had_children && member->last_waited == 0;
    g_hash_table_remove(tree->by_pid, GINT_TO_POINTER(member->pid));
    g_ptr_array_remove_index(tree->members, index);
}

/* Reapers are read before their children, so that none is counted twice. Returns false if one was
 * reaped, perhaps too late for its reaper's reading to include it. */
static bool read_members(ProcTree *tree)
{
    guint before = tree->members->len;
    for (guint i = 0; i < tree->members->len;) {
        if (read_member(tree, tree->members->pdata[i]))
            i++;
        else
            remove_member(tree, i);
    }
    return tree->members->len == before;
}

static void settle_departures(ProcTree *tree, Member *member)
{
    /* Every child has page faults, so a parent whose children's faults stood still has not waited:
     * it ignores SIGCHLD. perf's news of a child may come two readings late. */
    if (member->has_departures && tree->reading - member->last_waited >= NOTE_LIFE_READINGS)
        add_unwaited(tree, member->departed_s);
    else
        member->children_s += member->departed_s;
    member->departed_s = 0;
    member->has_departures = false;
    double reported_s = member->stat.children_user_s + member->stat.children_system_s;
    member->children_s = CLAMP(member->children_s, reported_s, reported_s + ROUNDING_S);
}

TreeUsage proc_tree_read(ProcTree *tree)
{
    tree->reading++;
    g_hash_table_foreach_remove(tree->notes, apply_note, tree);
    KeeperState reaped = {0};
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        if (tree->keeper)
            reaped = keeper_state_read(tree->keeper);
        if (read_members(tree))
            break;
    }

    TreeUsage usage = {reaped.cpu_s, reaped.system_s, .faults = reaped.faults,
                       .reaped_switches = reaped.switches};
    EACH_POINTER (Member, member, tree->members) {
        settle_departures(tree, member);
        usage.cpu_s += member->own_s + member->children_s;
        usage.system_s += member->stat.system_s + member->stat.children_system_s;
        usage.rss_mib += member->stat.rss_mib;
        usage.ignores_children |= member->stat.ignores_children;
        usage.faults += (double)(member->stat.faults + member->stat.children_faults);
    }
    /* The total must not fall. If a process vanished and nobody collected its CPU time, keep what
     * it was last seen to have used. */
    double vanished_s = tree->last.cpu_s - usage.cpu_s - tree->unwaited_s;
    if (vanished_s > ROUNDING_S * (tree->members->len + 1))
        add_unwaited(tree, vanished_s);
    usage.cpu_s = MAX(usage.cpu_s + tree->unwaited_s, tree->last.cpu_s);
    usage.system_s = MAX(usage.system_s, tree->last.system_s);
    usage.lost_process = tree->lost_process;
    tree->lost_process = false;
    tree->last = usage;
    return usage;
}

GArray *proc_tree_list(const ProcTree *tree)
{
    GArray *pids = g_array_new(false, false, sizeof(pid_t));
    EACH_POINTER (const Member, member, tree->members)
        if (member->stat.state != 'Z' || member->stat.threads > 1)
            g_array_append_val(pids, member->pid);
    return pids;
}

static void signal_member(Member *member, int number)
{
    ProcStat now;
    if (proc_read_stat(member->pid, &now) && now.start_time == member->stat.start_time)
        kill(member->pid, number);
    member->signalled = true;
}

void proc_tree_signal(ProcTree *tree, int number)
{
    proc_tree_scan(tree);
    for (guint i = 0; i < tree->members->len; i++)
        signal_member(tree->members->pdata[i], number);
}

void proc_tree_terminate_orphans(ProcTree *tree)
{
    EACH_POINTER (Member, member, tree->members)
        if (!member->signalled && member->stat.parent == tree->ancestor)
            signal_member(member, SIGTERM);
}
