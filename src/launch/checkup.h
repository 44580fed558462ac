/* Tries what a launch needs, for real, and says what limits it. */
#pragma once
#include "base/error.h"

typedef enum { FINDING_FINE, FINDING_LIMIT, FINDING_BLOCKS } FindingLevel;

typedef struct {
    const char *topic;
    FindingLevel level;
    char *text; /* what was found and, unless it is fine, the remedy */
} Finding;

/* An empty list of Finding. */
GArray *findings_new(void);

/* Perf events, kernel samples, hardware counters, rings, the sampling rate and the governor. */
void checkup_machine(GArray *findings);

/* A program's symbols, debug info and unwind tables. Fails if it cannot be found or read. */
bool checkup_program(GArray *findings, const char *name, const GPtrArray *symbol_folders,
                     GError **error);
