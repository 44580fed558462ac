#include "perf/counters.h"

#include "perf/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Each exit takes 40 bytes, and the rings are emptied ten times a second. */
enum { EXIT_RING_BYTES = 128 << 10, ALL_EXIT_RINGS_BYTES = 512 << 10 };
/* Kept back from single threads, for logs, symbol files and the report. */
enum { SPARE_DESCRIPTORS = 128 };
static const double FULLY_COUNTED = 0.999;

typedef struct {
    uint64_t count, enabled_ns, running_ns;
} Reading;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, tid;
    Reading reading;
} ReadRecord;

typedef struct {
    int fd, ring_fd;
    PerfRing *ring; /* NULL for a thread that was running already, if no more could be mapped */
} Root;

typedef struct {
    PerfEvent event;
    bool asked_for, hidden;
    GArray *roots; /* of Root, one for each thread that counting began with; empty if it failed */
    Reading tree;
} Counter;

struct Counters {
    Counter all[COUNTERS_MOST];
    size_t count;
    bool lost_exits, out_of_descriptors;
    int highest_descriptor;
};

struct ThreadCounters {
    size_t count;
    int fds[];
};

static bool add_counter(Counters *counters, const char *name, bool asked_for, GError **error)
{
    for (size_t i = 0; i < counters->count; i++) {
        if (strcmp(counters->all[i].event.name, name) == 0) {
            counters->all[i].hidden = false;
            return true;
        }
    }
    if (counters->count == COUNTERS_MOST)
        return error_set_usage(error, "--count takes at most %d events", COUNTERS_MOST - 1);
    Counter *counter = &counters->all[counters->count++];
    counter->asked_for = asked_for;
    counter->roots = g_array_new(false, false, sizeof(Root));
    return perf_event_parse(name, &counter->event, error);
}

static bool add_list(Counters *counters, const char *list, bool asked_for, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        if (*g_strstrip(*name) && !add_counter(counters, *name, asked_for, error))
            return false;
    }
    return true;
}

Counters *counters_new(const GPtrArray *lists, GError **error)
{
    Counters *counters = g_new0(Counters, 1);
    bool ok = add_list(counters, lists->len ? "task-clock" : "task-clock,page-faults", true, error);
    counters->all[COUNTER_TASK_CLOCK].hidden = lists->len > 0;
    if (lists->len == 0)
        ok = ok && add_list(counters, "context-switches,cycles,instructions", false, error);
    for (guint i = 0; ok && i < lists->len; i++)
        ok = add_list(counters, lists->pdata[i], true, error);
    if (!ok)
        g_clear_pointer(&counters, counters_free);
    return counters;
}

static void close_roots(Counter *counter)
{
    for (guint i = 0; i < counter->roots->len; i++) {
        Root *root = &g_array_index(counter->roots, Root, i);
        g_clear_pointer(&root->ring, perf_ring_unmap);
        close(root->fd);
        if (root->ring_fd >= 0)
            close(root->ring_fd);
    }
    g_array_set_size(counter->roots, 0);
}

void counters_free(Counters *counters)
{
    for (size_t i = 0; i < counters->count; i++) {
        close_roots(&counters->all[i]);
        g_array_unref(counters->all[i].roots);
    }
    g_free(counters);
}

static struct perf_event_attr counting_attr(const Counter *counter, bool from_exec)
{
    struct perf_event_attr attr = counter->event.attr;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.disabled = attr.enable_on_exec = from_exec;
    attr.precise_ip = 0;
    return attr;
}

/* Leaves room for the files that simmer has yet to open. */
static int open_sparingly(Counters *counters, struct perf_event_attr *attr, pid_t tid)
{
    int fd = perf_open(attr, tid, -1);
    if (fd <= counters->highest_descriptor)
        return fd;
    close(fd);
    errno = EMFILE;
    return -1;
}

/* The kernel will not map an inherited event that follows its task across CPUs, but does let it
 * write to the ring of another event of that task. One ring for each counter, because the kernel
 * serialises the exits of one event only. */
static void add_exit_ring(Counters *counters, Root *root, pid_t tid, size_t bytes)
{
    struct perf_event_attr holder = {.type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .exclude_kernel = true,
                                     .disabled = true};
    root->ring_fd = open_sparingly(counters, &holder, tid);
    for (; root->ring_fd >= 0 && !root->ring && bytes >= (size_t)getpagesize(); bytes /= 2)
        root->ring = perf_ring_map(root->ring_fd, bytes);
    if (!root->ring || ioctl(root->fd, PERF_EVENT_IOC_SET_OUTPUT, root->ring_fd) != 0)
        counters->lost_exits = true;
}

static bool open_roots(Counters *counters, Counter *counter, const GArray *tids, bool from_exec)
{
    size_t ring_bytes = EXIT_RING_BYTES;
    while (ring_bytes > (size_t)getpagesize() && ring_bytes * tids->len > ALL_EXIT_RINGS_BYTES / 3)
        ring_bytes /= 2;
    for (guint i = 0; i < tids->len; i++) {
        struct perf_event_attr attr = counting_attr(counter, from_exec);
        attr.inherit = attr.inherit_stat = true;
        pid_t tid = g_array_index(tids, pid_t, i);
        Root root = {.fd = open_sparingly(counters, &attr, tid)};
        if (root.fd < 0 && errno == ESRCH)
            continue;
        if (root.fd < 0)
            return false;
        counter->event.attr.exclude_kernel = attr.exclude_kernel;
        add_exit_ring(counters, &root, tid, ring_bytes);
        g_array_append_val(counter->roots, root);
    }
    return counter->roots->len > 0;
}

/* Returns 0, or the errno of a failure. */
static int open_counter(Counters *counters, Counter *counter, const GArray *tids, bool from_exec,
                        Warnings *warnings)
{
    const PerfEvent *event = &counter->event;
    bool wanted_kernel = !event->attr.exclude_kernel;
    g_autofree char *cause = NULL;
    int number = 0;
    if (event->absent) {
        cause = g_strdup_printf("%s; 'simmer events' lists what works here", event->absent);
    } else if (!open_roots(counters, counter, tids, from_exec)) {
        number = errno;
        cause = perf_explain_failure(number);
    } else if (event->attr.exclude_kernel && perf_event_is_kernel_only(event)) {
        cause = g_strdup("it happens in the kernel, which is left out for this user; run 'sudo "
                         "sysctl kernel.perf_event_paranoid=1'");
    }
    if (cause) {
        close_roots(counter);
        counter->hidden |= !counter->asked_for;
        if (!counter->hidden)
            warnings_add(warnings, "%s cannot be counted: %s.", event->name, cause);
    } else if (wanted_kernel && event->attr.exclude_kernel && counter->asked_for &&
               event->attr.type != PERF_TYPE_SOFTWARE) {
        warnings_add(warnings,
                     "%s counts user mode only, as this user may not watch the kernel; run 'sudo "
                     "sysctl kernel.perf_event_paranoid=1', or ask for %s:u.",
                     event->name, event->name);
    }
    return number;
}

bool counters_open(Counters *counters, const GArray *tids, bool from_exec, Warnings *warnings)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    int limit = (int)MIN(descriptors.rlim_cur, INT32_MAX);
    counters->highest_descriptor = MAX(limit - SPARE_DESCRIPTORS, limit / 2);

    int number = open_counter(counters, &counters->all[COUNTER_TASK_CLOCK], tids, from_exec, NULL);
    for (size_t i = 1; i < counters->count; i++) {
        if (number == 0)
            open_counter(counters, &counters->all[i], tids, from_exec, warnings);
        else
            counters->all[i].hidden |= !counters->all[i].asked_for;
    }
    errno = number;
    return number == 0;
}

size_t counters_count(const Counters *counters)
{
    return counters->count;
}

const char *counters_name(const Counters *counters, size_t counter)
{
    return counters->all[counter].hidden ? NULL : counters->all[counter].event.name;
}

static bool never_ran(const Counter *counter)
{
    return counter->tree.enabled_ns > 0 && counter->tree.running_ns == 0;
}

bool counters_is_counting(const Counters *counters, size_t counter)
{
    return counters->all[counter].roots->len > 0 && !never_ran(&counters->all[counter]);
}

static double scale(Reading reading)
{
    return perf_scale_count(reading.count, reading.enabled_ns, reading.running_ns);
}

static Reading read_event(int fd)
{
    Reading reading;
    return fd >= 0 && read(fd, &reading, sizeof reading) == sizeof reading ? reading : (Reading){0};
}

void counters_read_tree(Counters *counters, double *counts)
{
    for (size_t i = 0; i < counters->count; i++) {
        Counter *counter = &counters->all[i];
        counter->tree = (Reading){0};
        for (guint root = 0; root < counter->roots->len; root++) {
            Reading reading = read_event(g_array_index(counter->roots, Root, root).fd);
            counter->tree.count += reading.count;
            counter->tree.enabled_ns += reading.enabled_ns;
            counter->tree.running_ns += reading.running_ns;
        }
        counts[i] = scale(counter->tree);
    }
}

static bool next_exit_in(Counters *counters, PerfRing *ring, CounterExit *report)
{
    bool found = false;
    for (const struct perf_event_header *header; !found && (header = perf_ring_peek(ring));) {
        found = header->type == PERF_RECORD_READ && header->size == sizeof(ReadRecord);
        counters->lost_exits |= header->type == PERF_RECORD_LOST;
        if (found) {
            const ReadRecord *record = (const void *)header;
            *report = (CounterExit){(pid_t)record->pid, (pid_t)record->tid,
                                    .count = scale(record->reading)};
        }
        perf_ring_pop(ring);
    }
    return found;
}

bool counters_next_exit(Counters *counters, CounterExit *report)
{
    for (size_t i = 0; i < counters->count; i++) {
        const GArray *roots = counters->all[i].roots;
        for (guint root = 0; root < roots->len; root++) {
            PerfRing *ring = g_array_index(roots, Root, root).ring;
            if (ring && next_exit_in(counters, ring, report)) {
                report->counter = i;
                return true;
            }
        }
    }
    return false;
}

void counters_warn(const Counters *counters, Warnings *warnings)
{
    for (size_t i = 0; i < counters->count; i++) {
        const Counter *counter = &counters->all[i];
        double share = (double)counter->tree.running_ns / (double)counter->tree.enabled_ns;
        if (never_ran(counter))
            warnings_add(warnings,
                         "%s cannot be counted: it never got a hardware counter; count "
                         "fewer events at once, or stop what else uses them.",
                         counter->event.name);
        else if (share < FULLY_COUNTED)
            warnings_add(warnings,
                         "%s was multiplexed: it counted for %.0f%% of the time, and its "
                         "counts are scaled up; count fewer events at once for exact ones.",
                         counter->event.name, 100 * share);
    }
    if (counters->lost_exits)
        warnings_add(warnings,
                     "Some threads' exits were not recorded, so the figures of short "
                     "threads are too low, though the tree's totals hold; raise 'ulimit -l', or "
                     "start fewer than 20,000 threads a second.");
    if (counters->out_of_descriptors)
        warnings_add(warnings,
                     "simmer ran out of file descriptors, so some threads' counts are "
                     "spread evenly over their lives, though the tree's totals hold; raise "
                     "'ulimit -n'.");
}

ThreadCounters *thread_counters_open(Counters *counters, pid_t tid, bool from_exec)
{
    if (counters->all[COUNTER_TASK_CLOCK].roots->len == 0)
        return NULL;
    ThreadCounters *thread = g_malloc0(sizeof *thread + counters->count * sizeof(int));
    while (thread->count < counters->count) {
        const Counter *counter = &counters->all[thread->count];
        struct perf_event_attr attr = counting_attr(counter, from_exec);
        int fd = counter->roots->len ? open_sparingly(counters, &attr, tid) : -1;
        if (counter->roots->len && fd < 0) {
            counters->out_of_descriptors |= errno == EMFILE;
            thread_counters_close(thread);
            return NULL;
        }
        thread->fds[thread->count++] = fd;
    }
    return thread;
}

void thread_counters_read(const ThreadCounters *thread, double *counts)
{
    for (size_t i = 0; i < thread->count; i++)
        counts[i] = scale(read_event(thread->fds[i]));
}

void thread_counters_close(ThreadCounters *thread)
{
    for (size_t i = 0; i < thread->count; i++) {
        if (thread->fds[i] >= 0)
            close(thread->fds[i]);
    }
    g_free(thread);
}
