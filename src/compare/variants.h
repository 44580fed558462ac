/* The variants that a report holds, and which of them is each workload's base. Pure. */
#pragma once
#include "compare/pairs.h"

/* Never NULL. */
const char *variant_of(const cJSON *result);

/* Fails if the source asks for a variant that it does not hold. */
bool variants_check(const Source *source, GError **error);

/* For two sides that are one report: the base variant of each workload, by the workload's name. */
GHashTable *variants_choose_bases(const Source sources[SIDES], GError **error);
