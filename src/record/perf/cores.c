#include "record/perf/cores.h"

#include <stdbool.h>
#include <unistd.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* Far more than a kernel can be built for. */
enum { MOST_CPUS = 1 << 16 };

/* Takes a rising list such as "0-3,8". In a container it may not be the kernel's own text. */
static GArray *parse_cpus(char *ranges)
{
    GArray *cpus = g_array_new(false, false, sizeof(int));
    uint64_t cpu = 0;
    for (char *rest = ranges; g_ascii_isdigit(*rest); rest += *rest == ',') {
        uint64_t first = g_ascii_strtoull(rest, &rest, 10);
        uint64_t last = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 10) : first;
        for (cpu = MAX(cpu, first); cpu <= last && cpu < MOST_CPUS; cpu++)
            g_array_append_val(cpus, (int){(int)cpu});
    }
    return cpus;
}

GArray *perf_list_cpus(void)
{
    g_autofree char *ranges = NULL;
    if (!g_file_get_contents("/sys/devices/system/cpu/online", &ranges, NULL, NULL))
        ranges = g_strdup_printf("0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1);
    return parse_cpus(ranges);
}

static char *read_pmu_file(const char *pmu, const char *file)
{
    g_autofree char *path = g_build_filename(PMU_FOLDER, pmu, file, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* Only a PMU of cores has a file named "cpus". Those of caches and buses have "cpumask". */
static bool read_core_type(const char *pmu, CoreType *type)
{
    g_autofree char *ranges = read_pmu_file(pmu, "cpus");
    g_autofree char *number = ranges ? read_pmu_file(pmu, "type") : NULL;
    if (!number)
        return false;
    *type = (CoreType){.pmu = (uint32_t)g_ascii_strtoull(number, NULL, 10)};
    g_strlcpy(type->name, pmu, sizeof type->name);
    g_autoptr(GArray) cpus = parse_cpus(ranges);
    for (guint i = 0; i < cpus->len; i++)
        CPU_SET(g_array_index(cpus, int, i), &type->cpus);
    return cpus->len > 0;
}

size_t perf_list_core_types(CoreType types[CORE_TYPES_MOST])
{
    g_autoptr(GDir) folder = g_dir_open(PMU_FOLDER, 0, NULL);
    size_t count = 0;
    for (const char *pmu; folder && count < CORE_TYPES_MOST && (pmu = g_dir_read_name(folder));)
        count += read_core_type(pmu, &types[count]);
    return count > 1 ? count : 0;
}
