/* Takes a launch's readings: the tree's CPU and memory, its threads, its counters, other load. */
#pragma once
#include "launch/launch.h"
#include "launch/threads.h"
#include "proc/machine.h"

/* In the ledger of the whole tree, the first column holds system time. */
enum { COLUMN_SYSTEM = COLUMN_CPU };

typedef struct {
    Threads *threads;
    Ledger *totals; /* system time and counters, over the whole tree */

    Launch *launch;
    ProcTree *tree;
    Counters *counters;
    TreeUsage usage_at_start;
    double other_at_start_s, totalled_t, scanned_t, born_t;
    uint64_t forks;
    double totalled[COLUMNS_MOST];
    const GRegex *compile_threads; /* as the ticks so far were reckoned */
} Meter;

typedef enum {
    READING_TICK, /* the tree's CPU and memory, unless an edge is overdue */
    READING_EDGE, /* everything */
    READING_LAST, /* everything, with no more news to wait for */
} ReadingKind;

Meter *meter_new(Launch *launch, ProcTree *tree, Counters *counters);
void meter_free(Meter *meter);

/* Sets time 0, and adds the first tick. With no `child`, the tree is running already. */
void meter_begin(Meter *meter, pid_t child, const char *name);

void meter_note(Meter *meter, const TaskEvent *event);
/* Whether the tree is known to have started no task lately. */
bool meter_is_calm(const Meter *meter);

/* Reads now, and adds the reading to the launch's ticks. */
Tick meter_read(Meter *meter, ReadingKind kind);
