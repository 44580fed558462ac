/* The only user of libpfm4, whose headers cannot be mixed with the kernel's. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct perf_event_attr;

typedef struct {
    const char *pmu, *name, *description;
    GStrv masks; /* its unit masks, as in NAME:MASK */
} PfmEvent;

/* The library's tables take milliseconds and megabytes to load, and most launches need none. So the
 * functions below load it when they are called. Returns NULL, or what is wrong. */
const char *pfm_load(void);

/* Encodes the event into a zeroed `attr`. Returns NULL, or libpfm4's words for what is wrong. */
const char *pfm_encode(const char *name, struct perf_event_attr *attr);

/* libpfm4's names for the PMUs of this machine's cores, as in TABLE::EVENT. The caller frees it. */
GStrv pfm_list_core_tables(void);

/* The events (of PfmEvent) of this machine's PMUs or, with `present` false, of all others. */
GArray *pfm_list_events(bool present);
