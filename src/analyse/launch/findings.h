/* The first step of the analysis: what all the later steps need to know about a recording. */
#pragma once
#include "analyse/score/score.h"

typedef struct {
    const Recording *recording;
    const SampleStream *stream; /* NULL without samples, as is the profile */
    Profile *profile; /* it gains the stacks of [kernel] and [unsampled] as they are needed */
    /* Of ProfileSample, with stacks of that profile: the recording's STREAM_SYSTEM_CALLS, or NULL.
     */
    GArray *system_calls;

    GArray *ticks;             /* of Tick, with all the compile work that is known by now */
    double compile_by_stack_s; /* the part of that work that only samples show */
    GArray *windows;           /* of Window: those that count, with their slowdowns */

    ScoreInput input; /* made of those two lists */
    Score score;
    GArray *settled;       /* of Span: the settled windows, with neighbours joined */
    bool leads_with_whole; /* it is a job, or nothing settled */
} Findings;

/* `recording` must outlive the findings. */
Findings findings_make(const Recording *recording);
void findings_clear(Findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

/* Whether there are samples, and they weigh CPU time and not some other event. */
bool findings_have_cpu_samples(const Findings *findings);
/* The recording's samples of some other kind than the graphs of CPU are drawn from, or NULL. */
const SampleStream *findings_find_stream(const Findings *findings, StreamKind kind);
/* Another stream's samples, under the frames and stacks of the findings' profile. The caller frees
 * only `samples`. */
Profile findings_merge_stream(const Findings *findings, const SampleStream *stream);
