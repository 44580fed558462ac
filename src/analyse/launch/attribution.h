/* Weighs stacks so that they add up to the CPU that was measured. Pure.
 *
 * Samples say where CPU went, but not how much there was. What they miss goes under each thread as
 * [kernel] or [unsampled]. Where they claim too much, as time stolen by a hypervisor makes them,
 * all are scaled down alike. */
#pragma once
#include "data/profile/profile.h"
#include "data/recording/accounts.h"

typedef struct {
    double cpu_s;             /* of the tree, in all the spans together */
    double hidden_system_s;   /* the part of it in the kernel, if that could not be sampled */
    const Accounts *accounts; /* its threads' CPU need not add up to `cpu_s` */
} MeasuredCpu;

typedef struct {
    uint32_t span, stack;
    double weight; /* in the unit of the samples */
} StackWeight;

/* Returns StackWeights in no order; a stack may repeat. Adds the markers' stacks to the profile.
 * With no `measured`, as for an event that is no clock, the samples stand as they are. */
GArray *attribute_cpu(Profile *profile, const Span *spans, size_t count,
                      const MeasuredCpu *measured);
