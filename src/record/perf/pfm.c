#include "record/perf/pfm.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

static struct {
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
    __typeof__(pfm_strerror) *strerror;
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_event_next) *get_event_next;
    __typeof__(pfm_get_event_info) *get_event_info;
} library;

#define FIND(name) (library.name = (__typeof__(library.name))dlsym(handle, "pfm_" #name))

const char *pfm_load(void)
{
    if (library.initialize)
        return NULL;
    void *handle = dlopen("libpfm.so.4", RTLD_LAZY);
    bool found = handle && FIND(get_os_event_encoding) && FIND(strerror) && FIND(get_pmu_info) &&
                 FIND(get_event_attr_info) && FIND(get_event_next) && FIND(get_event_info) &&
                 FIND(initialize);
    return found ? NULL : "libpfm4 cannot be loaded; install it";
}

const char *pfm_encode(const char *name, struct perf_event_attr *attr)
{
    pfm_perf_encode_arg_t encoding = {.attr = attr, .size = sizeof encoding};
    if (pfm_load())
        return pfm_load();
    int status = library.initialize();
    if (status == PFM_SUCCESS)
        status =
            library.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
    return status == PFM_SUCCESS ? NULL : library.strerror(status);
}

/* A newer library knows more PMUs than the header that this was built with. */
static int count_pmu_ids(void)
{
    return !pfm_load() && library.initialize() == PFM_SUCCESS ? 4 * PFM_PMU_MAX : 0;
}

GStrv pfm_list_core_tables(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int id = 0, count = count_pmu_ids(); id < count; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (library.get_pmu_info(id, &pmu) == PFM_SUCCESS && pmu.is_present &&
            pmu.type == PFM_PMU_TYPE_CORE)
            g_strv_builder_add(names, pmu.name);
    }
    return g_strv_builder_end(names);
}

static GStrv list_masks(const pfm_event_info_t *event)
{
    g_autoptr(GStrvBuilder) masks = g_strv_builder_new();
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        if (library.get_event_attr_info(event->idx, i, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
            attribute.type == PFM_ATTR_UMASK)
            g_strv_builder_add(masks, attribute.name);
    }
    return g_strv_builder_end(masks);
}

static void clear_event(void *event)
{
    g_strfreev(((PfmEvent *)event)->masks);
}

GArray *pfm_list_events(bool present)
{
    GArray *events = g_array_new(false, false, sizeof(PfmEvent));
    g_array_set_clear_func(events, clear_event);
    for (int id = 0, count = count_pmu_ids(); id < count; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (library.get_pmu_info(id, &pmu) != PFM_SUCCESS || pmu.is_present != present)
            continue;
        for (int i = pmu.first_event; i != -1; i = library.get_event_next(i)) {
            pfm_event_info_t info = {.size = sizeof info};
            if (library.get_event_info(i, PFM_OS_NONE, &info) != PFM_SUCCESS)
                continue;
            PfmEvent event = {pmu.name, info.name, info.desc, present ? list_masks(&info) : NULL};
            g_array_append_val(events, event);
        }
    }
    return events;
}
