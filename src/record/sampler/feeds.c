#include "record/sampler/feeds.h"

#include "record/proc/task_event.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB, NS_PER_S = 1000000000 };
enum { DEFAULT_STACK_BYTES = 32 * KIB, LARGEST_STACK_BYTES = 65528 };
enum { SAMPLE_BYTES_BESIDES_STACK = 1024, SAMPLES_IN_SMALLEST_RING = 8 };
/* Ring sizes for the two events with small records: tasks, and context switches. */
enum { SMALL_RING_BYTES = 512 * KIB, ALL_SMALL_RINGS_BYTES = 8 * MIB };
enum { AMPLE_SMALL_RING_BYTES = 128 * KIB };
enum { LARGEST_RING_BYTES = 32 * MIB, ALL_RINGS_BYTES = 64 * MIB, AMPLE_RING_BYTES = 512 * KIB };
/* The kernel's clock events fire no faster than this, whatever they are asked. */
enum { CLOCK_MOST_HZ = 100000 };

/* How long a ring should last: between wake-ups, and then while simmer waits for a CPU. */
static const double RING_SECONDS = 0.24;

#define MEMLOCK_REMEDY "raise 'ulimit -l' or kernel.perf_event_mlock_kb"

static uint64_t read_highest_rate(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/sys/kernel/perf_event_max_sample_rate", &text, NULL, NULL);
    uint64_t rate = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    return rate > 0 ? MIN(rate, CLOCK_MOST_HZ) : CLOCK_MOST_HZ;
}

/* Sets how often to sample, and returns that in hertz: for a count of events, a guess. */
static uint64_t set_rate(struct perf_event_attr *attr, const SamplerConfig *config,
                         Warnings *warnings)
{
    enum { GUESSED_HZ = 4000 };
    bool clock = perf_event_is_clock(config->event);
    attr->sample_period = config->period;
    if (config->period && !clock)
        return GUESSED_HZ;
    uint64_t asked = config->period ? NS_PER_S / config->period : config->frequency;
    uint64_t rate = CLAMP(asked, 1, read_highest_rate());
    if (rate < asked && asked != G_MAXINT32) /* which stands for "-F max" */
        warnings_add(warnings,
                     "%" PRIu64 " samples a second are more than the kernel allows, so simmer took "
                     "%" PRIu64 "; ask for fewer, or raise kernel.perf_event_max_sample_rate.",
                     asked, rate);
    if (!clock) {
        /* Ask for the period only when sampling by frequency. With a fixed period, asking for it
         * makes a software event take a sample at every occurrence. */
        attr->sample_type |= PERF_SAMPLE_PERIOD;
        attr->freq = true;
        attr->sample_freq = rate;
    } else if (!config->period || rate < asked) {
        attr->sample_period = NS_PER_S / rate;
    }
    return rate;
}

static struct perf_event_attr make_inherited(struct perf_event_attr attr)
{
    attr.sample_type = PERF_RECORD_BASICS;
    attr.inherit = attr.sample_id_all = attr.use_clockid = attr.watermark = true;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

static void set_call_graph(struct perf_event_attr *attr, const SamplerConfig *config,
                           const UnwindArch *arch)
{
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->sample_regs_user = unwind_sampled_registers(arch);
    if (attr->sample_regs_user == 0)
        return;
    uint32_t bytes = config->stack_bytes ? config->stack_bytes : DEFAULT_STACK_BYTES;
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_stack_user = (MIN(bytes, LARGEST_STACK_BYTES) + 7) / 8 * 8;
}

/* The smallest ring that holds `wanted` bytes, or else the largest within `most`. */
static size_t round_ring(double wanted, size_t most)
{
    size_t bytes = (size_t)getpagesize();
    while ((double)bytes < wanted && 2 * bytes <= most)
        bytes *= 2;
    return bytes;
}

static PerfFeed *open_tasks(const GArray *cpus, pid_t tid, size_t ring_bytes)
{
    struct perf_event_attr attr = make_inherited(
        (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY});
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = true;
    attr.exclude_kernel = attr.exclude_hv = true;
    attr.wakeup_watermark = 1;
    return perf_feed_open(NULL, &attr, cpus, tid, ring_bytes);
}

static PerfFeed *open_activity(const GArray *cpus, pid_t tid, size_t ring_bytes)
{
    struct perf_event_attr attr = make_inherited(
        (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS});
    attr.sample_period = FAULTS_PER_EVENT;
    attr.context_switch = true;
    attr.wakeup_watermark = ring_bytes / 4;
    return perf_feed_open(NULL, &attr, cpus, tid, ring_bytes);
}

/* Opens the events for tasks and for context switches, with ever smaller rings down to `least`
 * bytes. If not even a page each is allowed, context switches go unrecorded. */
static bool open_small_feeds(Feeds *feeds, const GArray *cpus, pid_t tid, size_t least)
{
    size_t page = (size_t)getpagesize();
    for (size_t bytes = round_ring(SMALL_RING_BYTES, ALL_SMALL_RINGS_BYTES / cpus->len);
         bytes >= MAX(least, page); bytes /= 2) {
        feeds->tasks = open_tasks(cpus, tid, bytes);
        feeds->activity = feeds->tasks ? open_activity(cpus, tid, bytes) : NULL;
        if (feeds->activity || errno != ENOBUFS || bytes == page)
            return feeds->tasks != NULL;
        g_clear_pointer(&feeds->tasks, perf_feed_free);
    }
    errno = ENOBUFS;
    return false;
}

static bool open_all(Feeds *feeds, const PerfEvent *event, struct perf_event_attr *attr,
                     const GArray *cpus, pid_t tid, size_t ring_bytes, size_t best_bytes)
{
    /* Each wake-up costs cache misses, so a full-size ring fills further before waking simmer. */
    attr->wakeup_watermark = ring_bytes / 8 * (ring_bytes >= best_bytes ? 5 : 3);
    attr->sample_stack_user = MIN(attr->sample_stack_user, ring_bytes / SAMPLES_IN_SMALLEST_RING);
    feeds->samples = perf_feed_open(event, attr, cpus, tid, ring_bytes);
    if (feeds->samples &&
        open_small_feeds(feeds, cpus, tid, MIN(ring_bytes / 32, AMPLE_SMALL_RING_BYTES)))
        return true;
    int cause = errno;
    feeds_close(feeds);
    errno = cause;
    return false;
}

static void warn_of_small_rings(Warnings *warnings, size_t ring_bytes, uint32_t stack_bytes,
                                uint32_t asked_stack_bytes)
{
    g_autofree char *copies = stack_bytes < asked_stack_bytes
                                  ? g_strdup_printf(" and stack copies only %u bytes", stack_bytes)
                                  : g_strdup("");
    warnings_add(warnings,
                 "Too little memory may be locked, so each CPU's ring has only %zu KiB%s, and "
                 "samples may be lost or cut short; " MEMLOCK_REMEDY ".",
                 ring_bytes / KIB, copies);
}

/* The kernel clears a ring when it is mapped, which is a fifth of the cost of a brief launch. One
 * that is known to be brief gets rings that each hold all its samples several times over. */
static double choose_ring_seconds(const SamplerConfig *config)
{
    enum { TIMES_OVER = 4 };
    bool is_known = config->usual_cpu_s > 0 && perf_event_is_clock(config->event);
    return is_known ? CLAMP(TIMES_OVER * config->usual_cpu_s, RING_SECONDS / 8, RING_SECONDS)
                    : RING_SECONDS;
}

static bool open_largest(Feeds *feeds, const SamplerConfig *config, const UnwindArch *arch,
                         const GArray *cpus, pid_t tid, Warnings *warnings)
{
    if (!config->event)
        return open_small_feeds(feeds, cpus, tid, 0);

    struct perf_event_attr attr = make_inherited(config->event->attr);
    set_call_graph(&attr, config, arch);
    uint32_t asked_stack_bytes = attr.sample_stack_user;
    double samples = choose_ring_seconds(config) * (double)set_rate(&attr, config, warnings);
    size_t best =
        (size_t)MAX(samples * (asked_stack_bytes + SAMPLE_BYTES_BESIDES_STACK), AMPLE_RING_BYTES);
    size_t bytes = round_ring(
        (double)best, CLAMP(ALL_RINGS_BYTES / cpus->len, AMPLE_RING_BYTES, LARGEST_RING_BYTES));
    for (; !open_all(feeds, config->event, &attr, cpus, tid, bytes, best); bytes /= 2)
        if (errno != ENOBUFS || bytes == (size_t)getpagesize())
            return false;
    if (bytes < AMPLE_RING_BYTES)
        warn_of_small_rings(warnings, bytes, attr.sample_stack_user, asked_stack_bytes);
    if (config->event->misses_cores)
        warnings_add(warnings,
                     "%s was sampled only on the cores of %s, so the graphs leave out what ran on "
                     "the others; keep the program on those with taskset, or sample a generic "
                     "event such as cycles.",
                     config->event->name, config->event->variants[0].cores.name);
    return true;
}

bool feeds_open(Feeds *feeds, const SamplerConfig *config, const UnwindArch *arch, pid_t tid,
                size_t threads, Warnings *warnings)
{
    enum { EVENTS = 3, DESCRIPTORS_FOR_FILES = 64 };
    g_autoptr(GArray) cpus = perf_list_cpus();
    *feeds = (Feeds){0};
    if (!open_largest(feeds, config, arch, cpus, tid, warnings))
        return false;
    /* If file descriptors are scarce, give up context switches: samples and files matter more. */
    if (EVENTS * threads * cpus->len + DESCRIPTORS_FOR_FILES >
        (size_t)sysconf(_SC_OPEN_MAX) * 3 / 4)
        g_clear_pointer(&feeds->activity, perf_feed_free);
    return true;
}

void feeds_close(Feeds *feeds)
{
    g_clear_pointer(&feeds->samples, perf_feed_free);
    g_clear_pointer(&feeds->tasks, perf_feed_free);
    g_clear_pointer(&feeds->activity, perf_feed_free);
}

bool feeds_add_thread(Feeds *feeds, pid_t tid)
{
    return perf_feed_add_thread(feeds->tasks, tid) &&
           (!feeds->samples || perf_feed_add_thread(feeds->samples, tid)) &&
           (!feeds->activity || perf_feed_add_thread(feeds->activity, tid));
}

char *feeds_explain_failure(int number)
{
    if (number == ENOBUFS)
        return g_strdup("no memory may be locked for the kernel's rings; " MEMLOCK_REMEDY);
    return perf_explain_failure(number);
}
