/* Finds what else differs between two sides, which may explain a change in cost. Pure. */
#pragma once
#include "base/warnings.h"
#include "compare/pairs.h"

/* Warns of each host or setting that one side has and the other lacks. The sentences name no
 * workload, so that a difference that all of them share is told once. */
void differences_warn(const Pair *pair, Warnings *warnings);
