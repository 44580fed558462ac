/* Finds a suite's mistakes before its first launch, not hours into it. Starts nothing. */
#pragma once
#include "suite/schedule.h"

/* Fails on the first launch that is sure to be refused, and names its place. */
bool preflight_check(const Schedule *schedule, GError **error);
