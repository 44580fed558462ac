/* A launch's result, for people. */
#pragma once
#include "base/json.h"

/* Prints its warnings, its cost, its top functions and the path of its page to stderr. */
void summary_print(const cJSON *result, const char *reports);
