#include "record/perf/event.h"

#include "base/suggest.h"
#include "record/perf/pfm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An errno that perf_event_open(2) never sets. */
enum { KERNEL_IS_REFUSED = ENOKEY };

/* simmer's own defaults, for which libpfm4 need not be loaded. */
static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} DEFAULT_EVENTS[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
};

static bool encode_default(const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULT_EVENTS); i++) {
        if (strcmp(name, DEFAULT_EVENTS[i].name) == 0) {
            attr->type = DEFAULT_EVENTS[i].type;
            attr->config = DEFAULT_EVENTS[i].config;
            attr->exclude_hv = attr->exclude_guest = true; /* as libpfm4 has them */
            return true;
        }
    }
    return false;
}

/* perf runs its modifiers together, as in "cycles:upp". libpfm4 wants "cycles:u", and no p. */
static char *respell_modifiers(const char *name, unsigned *precision)
{
    const char *colon = strrchr(name, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "ukp")])
        return g_strdup(name);
    GString *spelling = g_string_new_len(name, colon - name);
    for (const char *letter = colon + 1; *letter; letter++) {
        if (*letter == 'p')
            ++*precision;
        else
            g_string_append_printf(spelling, ":%c", *letter);
    }
    return g_string_free(spelling, false);
}

/* Whether "[PMU::]EVENT[:MASK]" names one of `events`. */
static bool is_listed(const char *name, const GArray *events)
{
    const char *after_pmu = strstr(name, "::") ? strstr(name, "::") + 2 : name;
    g_autofree char *bare = g_strndup(after_pmu, strcspn(after_pmu, ":."));
    for (guint i = 0; i < events->len; i++) {
        if (g_ascii_strcasecmp(bare, g_array_index(events, PfmEvent, i).name) == 0)
            return true;
    }
    return false;
}

static char *hint_at_event(const char *name, const GArray *events)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < events->len; i++) {
        const PfmEvent *event = &g_array_index(events, PfmEvent, i);
        bool generic = strcmp(event->pmu, "perf") == 0;
        g_ptr_array_add(names, generic ? g_ascii_strdown(event->name, -1) : g_strdup(event->name));
        for (char **mask = event->masks; *mask; mask++)
            g_ptr_array_add(names, g_strconcat(event->name, ":", *mask, NULL));
    }
    g_ptr_array_add(names, NULL);
    return suggest_hint(name, (const char *const *)names->pdata);
}

static bool parse_plain(const char *name, PerfEvent *event, GError **error)
{
    unsigned precision = 0;
    g_autofree char *spelling = respell_modifiers(name, &precision);
    const char *fault =
        encode_default(name, &event->attr) ? NULL : pfm_encode(spelling, &event->attr);
    event->attr.size = sizeof event->attr;
    if (!fault) {
        event->attr.precise_ip = MIN(precision, 3);
        return true;
    }
    g_autoptr(GArray) here = pfm_list_events(true), elsewhere = pfm_list_events(false);
    if (!is_listed(name, here) && is_listed(name, elsewhere)) {
        event->absent = "it is an event of another kind of processor";
        return true;
    }
    g_autofree char *hint = hint_at_event(name, here);
    return error_set_usage(error, "unknown event '%s' (%s)%s", name, fault,
                           *hint ? hint : "; 'simmer events' lists what works here");
}

static bool is_generic(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

/* libpfm4 has a table of events for each type of core, and takes a bare name from the first table
 * that has it. Another table may have the same name under another code. */
static bool encode_for_cores(const char *name, uint32_t pmu, struct perf_event_attr *attr)
{
    g_autofree char *spelling = respell_modifiers(name, &(unsigned){0});
    g_auto(GStrv) tables = pfm_list_core_tables();
    for (char **table = tables; *table; table++) {
        g_autofree char *full = g_strconcat(*table, "::", spelling, NULL);
        *attr = (struct perf_event_attr){0};
        if (!pfm_encode(full, attr) && attr->type == pmu)
            return true;
    }
    return false;
}

/* Not every type of core has every generic event. */
static bool is_lacking(const PerfEvent *event, const CoreType *cores)
{
    int cpu = 0;
    while (cpu < CPU_SETSIZE && !CPU_ISSET(cpu, &cores->cpus))
        cpu++;
    struct perf_event_attr attr = event->attr;
    attr.disabled = true;
    int fd = perf_open_on_cpu(event, &attr, 0, cpu);
    if (fd >= 0)
        close(fd);
    return fd < 0 && (errno == ENOENT || errno == EINVAL);
}

/* `only` is the name of the one type of core that is wanted, or NULL. */
static void add_variants(PerfEvent *event, const char *name, const char *only)
{
    enum { PMU_SHIFT = 32 }; /* a generic event names its PMU in the upper half of `config` */
    if (event->absent || event->attr.type == PERF_TYPE_SOFTWARE)
        return;
    CoreType types[CORE_TYPES_MOST];
    size_t count = perf_list_core_types(types);
    bool has_own_pmu = false;
    for (size_t i = 0; i < count; i++)
        has_own_pmu |= types[i].pmu == event->attr.type;
    for (const CoreType *cores = types; cores < types + count; cores++) {
        struct perf_event_attr attr = event->attr;
        if (only && strcmp(only, cores->name) != 0)
            continue;
        if (is_generic(attr.type))
            attr.config |= (uint64_t)cores->pmu << PMU_SHIFT;
        else if (attr.type == PERF_TYPE_RAW && (only || !has_own_pmu))
            attr.type = cores->pmu;
        else if (attr.type != cores->pmu && !encode_for_cores(name, cores->pmu, &attr))
            continue;
        event->variants[event->variant_count++] =
            (PerfVariant){*cores, attr.type, attr.config, attr.config1};
        event->variant_count -= is_lacking(event, cores);
    }
    event->misses_cores = event->variant_count > 0 && event->variant_count < count;
}

bool perf_event_parse(const char *name, PerfEvent *event, GError **error)
{
    *event = (PerfEvent){0};
    if (g_strlcpy(event->name, name, sizeof event->name) >= sizeof event->name)
        return error_set_usage(error, "the event name '%s' is too long", name);
    g_auto(GStrv) pieces = g_strsplit(name, "/", -1); /* of "CORES/EVENT/MODIFIERS" */
    const char *cores = g_strv_length(pieces) == 3 ? pieces[0] : NULL;
    g_autofree char *plain =
        cores ? g_strconcat(pieces[1], *pieces[2] ? ":" : "", pieces[2], NULL) : g_strdup(name);
    if (!parse_plain(plain, event, error))
        return false;
    add_variants(event, plain, cores);
    if (cores && event->variant_count == 0 && !event->absent)
        event->absent = "no such type of core has it here";
    return true;
}

bool perf_event_is_clock(const PerfEvent *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE &&
           (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
            event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool perf_event_is_kernel_only(const PerfEvent *event)
{
    uint64_t config = event->attr.config;
    return event->attr.type == PERF_TYPE_TRACEPOINT ||
           (event->attr.type == PERF_TYPE_SOFTWARE &&
            (config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

int perf_open(struct perf_event_attr *attr, pid_t tid, int cpu)
{
    attr->size = sizeof *attr;
    int fd = (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0 || (errno != EACCES && errno != EPERM) || attr->exclude_kernel)
        return fd;
    if (attr->exclude_user) {
        /* If this user may watch the program alone, then only watching the kernel is forbidden. */
        PerfEvent clock = {.attr = {.type = PERF_TYPE_SOFTWARE, .exclude_kernel = true}};
        errno = perf_event_try(&clock, NULL) == 0 ? KERNEL_IS_REFUSED : EACCES;
        return -1;
    }
    attr->exclude_kernel = true;
    attr->exclude_hv = true;
    return perf_open(attr, tid, cpu);
}

static const PerfVariant *find_variant(const PerfEvent *event, int cpu)
{
    for (size_t i = 0; i < event->variant_count; i++)
        if (CPU_ISSET(cpu, &event->variants[i].cores.cpus))
            return &event->variants[i];
    return NULL;
}

bool perf_event_covers(const PerfEvent *event, int cpu)
{
    return event->variant_count == 0 || find_variant(event, cpu);
}

static int open_as(const PerfVariant *variant, struct perf_event_attr *attr, pid_t tid, int cpu)
{
    struct perf_event_attr aimed = *attr;
    aimed.type = variant->type;
    aimed.config = variant->config;
    aimed.config1 = variant->config1;
    int fd = perf_open(&aimed, tid, cpu);
    attr->exclude_kernel = aimed.exclude_kernel;
    attr->exclude_hv = aimed.exclude_hv;
    return fd;
}

int perf_open_on_cpu(const PerfEvent *event, struct perf_event_attr *attr, pid_t tid, int cpu)
{
    const PerfVariant *variant = find_variant(event, cpu);
    int fd = variant ? open_as(variant, attr, tid, cpu) : -1;
    /* Before Linux 6.6, Arm's PMUs cannot be named in a generic event. Its CPU chooses one. */
    if (!variant || (fd < 0 && errno == ENOENT && is_generic(attr->type)))
        return perf_open(attr, tid, cpu);
    return fd;
}

int perf_open_variant(const PerfEvent *event, size_t variant, struct perf_event_attr *attr,
                      pid_t tid)
{
    return event->variant_count ? open_as(&event->variants[variant], attr, tid, -1)
                                : perf_open(attr, tid, -1);
}

int perf_event_try(const PerfEvent *event, bool *with_kernel)
{
    if (event->absent)
        return ENOENT;
    struct perf_event_attr attr = event->attr;
    attr.disabled = true;
    attr.precise_ip = 0;
    int fd = perf_open(&attr, 0, -1);
    if (fd < 0)
        return errno;
    close(fd);
    if (with_kernel)
        *with_kernel = !attr.exclude_kernel;
    return 0;
}

static char *explain_refusal(void)
{
    g_autofree char *level = NULL;
    if (g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL) &&
        strtol(level, NULL, 10) > 2)
        return g_strdup_printf("kernel.perf_event_paranoid is %s, which forbids perf events; run "
                               "'sudo sysctl kernel.perf_event_paranoid=2' on the host, and in a "
                               "container also add '--cap-add PERFMON'",
                               g_strstrip(level));
    return g_strdup("perf_event_open is refused although kernel.perf_event_paranoid allows it; in "
                    "a container, add '--cap-add PERFMON' or a seccomp profile that allows the "
                    "call; for another user's process, run as that user");
}

char *perf_explain_failure(int number)
{
    switch (number) {
    case EACCES:
    case EPERM:
        return explain_refusal();
    case KERNEL_IS_REFUSED:
        return g_strdup(KERNEL_ONLY_CAUSE);
    case ENOSYS:
        return g_strdup("this kernel or sandbox has no perf_event_open; use a kernel built with "
                        "CONFIG_PERF_EVENTS, and in a container add '--cap-add PERFMON'");
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
        return g_strdup("this machine does not offer the event, as is usual for hardware events in "
                        "a virtual machine; 'simmer events' lists what works here");
    case EMFILE:
    case ENFILE:
        return g_strdup("simmer ran out of file descriptors; raise 'ulimit -n'");
    default:
        return g_strdup_printf("perf_event_open failed (%s); run 'simmer doctor'",
                               g_strerror(number));
    }
}
