/* What was charged to each thread name. Patterns match bytes, not UTF-8. */
#pragma once
#include "launch/meter/threads.h"

/* CPU seconds so far under the names that match. */
double threads_cpu_so_far(const Threads *threads, const GRegex *names);
/* Adds their CPU seconds in each of `spans` to `cpu_s`. */
void threads_add_cpu(const Threads *threads, const GRegex *names, const Span *spans, size_t count,
                     double *cpu_s);

typedef struct {
    char *name; /* valid UTF-8 */
    size_t threads;
} ThreadRow;

/* The rows of a table of threads. */
typedef struct {
    GArray *rows;        /* of ThreadRow */
    size_t *row_of_name; /* by a name's number */
} ThreadRanking;

/* One row for each name that a thread ran under, busiest first. If more than one is left after
 * `most` rows, they share a last row, "[other]". */
ThreadRanking threads_rank(const Threads *threads, size_t most);
void thread_ranking_clear(ThreadRanking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ThreadRanking, thread_ranking_clear)

/* The name as valid UTF-8, still distinct from every other. The caller frees it. */
char *thread_name_display(const ThreadName *name);
