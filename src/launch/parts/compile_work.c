#include "launch/parts/compile_work.h"

struct WorkSorter {
    RuntimeWork compile, gc;
    GByteArray *frames, *stacks; /* the WorkKind of each that has been looked at */
};

static RuntimeWork ref_work(RuntimeWork work)
{
    return (RuntimeWork){work.threads ? g_regex_ref(work.threads) : NULL,
                         work.frames ? g_regex_ref(work.frames) : NULL};
}

static void unref_work(RuntimeWork *work)
{
    g_clear_pointer(&work->threads, g_regex_unref);
    g_clear_pointer(&work->frames, g_regex_unref);
}

WorkSorter *work_sorter_new(RuntimeWork compile, RuntimeWork gc)
{
    WorkSorter *sorter = g_new(WorkSorter, 1);
    *sorter = (WorkSorter){ref_work(compile), ref_work(gc), g_byte_array_new(), g_byte_array_new()};
    g_byte_array_append(sorter->stacks, &(uint8_t){WORK_PROGRAM}, 1);
    return sorter;
}

void work_sorter_free(WorkSorter *sorter)
{
    unref_work(&sorter->compile);
    unref_work(&sorter->gc);
    g_byte_array_unref(sorter->frames);
    g_byte_array_unref(sorter->stacks);
    g_free(sorter);
}

static WorkKind sort_frame(const WorkSorter *sorter, const ProfileFrame *frame)
{
    if (frame->kind == FRAME_THREAD)
        return runtime_matches(sorter->compile.threads, frame->name) ? WORK_COMPILE_THREAD
               : runtime_matches(sorter->gc.threads, frame->name)    ? WORK_GC_THREAD
                                                                     : WORK_PROGRAM;
    /* The live profile has no inlined frames, and both must give the same answer. */
    if (frame->kind == FRAME_INLINED)
        return WORK_PROGRAM;
    return runtime_matches(sorter->gc.frames, frame->name)        ? WORK_GC
           : runtime_matches(sorter->compile.frames, frame->name) ? WORK_COMPILE
                                                                  : WORK_PROGRAM;
}

WorkKind work_sorter_kind(WorkSorter *sorter, const Profile *profile, uint32_t stack)
{
    for (size_t id = sorter->frames->len; id < profile->frames->len; id++) {
        uint8_t kind = sort_frame(sorter, &g_array_index(profile->frames, ProfileFrame, id));
        g_byte_array_append(sorter->frames, &kind, 1);
    }
    for (size_t id = sorter->stacks->len; id <= stack; id++) {
        const ProfileStack *next = profile_stack(profile, id);
        uint8_t kind = MAX(sorter->stacks->data[next->parent], sorter->frames->data[next->frame]);
        g_byte_array_append(sorter->stacks, &kind, 1);
    }
    return sorter->stacks->data[stack];
}
