/* Samples by time, in bounded memory. When the log is full, samples of one stack that follow each
 * other become one entry. It takes the time of one of them, drawn by weight. So a stack's total
 * stays exact, and its weight in any span of time stays right on average.
 *
 * The newest quarter of the log keeps its exact times, and so does the oldest eighth, which holds
 * the warm-up. */
#pragma once
#include "data/profile/profile.h"

typedef struct {
    GArray *samples; /* of ProfileSample, in time order */
    size_t capacity; /* it grows only if the distinct stacks alone come near it */
    double all_weight;
    double merged_weight; /* the most that an entry may reach by merging */
} SampleLog;

void sample_log_init(SampleLog *log, size_t capacity);
void sample_log_clear(SampleLog *log);

/* A time before the last one, or before 0, is moved up to it. */
void sample_log_add(SampleLog *log, double t, uint32_t stack, uint64_t weight);
