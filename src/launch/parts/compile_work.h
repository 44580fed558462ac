/* Tells compile and collector work from the program's own, by thread name and by stack. Pure. */
#pragma once
#include "profile/profile.h"
#include "workload/runtime.h"

/* Of two that apply to a stack, the later one here wins: a compile thread does nothing else, and a
 * collection that a compiler sets off is the collector's. */
typedef enum {
    WORK_PROGRAM,
    WORK_COMPILE,
    WORK_GC,
    WORK_GC_THREAD,
    WORK_COMPILE_THREAD,
} WorkKind;

typedef struct WorkSorter WorkSorter;

/* Keeps references to the patterns. */
WorkSorter *work_sorter_new(RuntimeWork compile, RuntimeWork gc);
void work_sorter_free(WorkSorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkSorter, work_sorter_free)

/* A sorter serves one profile, which may grow between calls. */
WorkKind work_sorter_kind(WorkSorter *sorter, const Profile *profile, uint32_t stack);
