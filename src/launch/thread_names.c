/* What was charged to each name. */
#include "launch/threads.h"

bool thread_name_matches(const ThreadName *name, const GRegex *names)
{
    /* A regex that was compiled for UTF-8 must not be given anything else. */
    g_autofree char *text = g_utf8_make_valid(name->text, -1);
    return g_regex_match(names, text, 0, NULL);
}

double threads_cpu_so_far(const Threads *threads, const GRegex *names)
{
    double cpu_s = 0;
    for (guint i = 0; i < threads->names->len; i++) {
        const ThreadName *name = threads->names->pdata[i];
        cpu_s += thread_name_matches(name, names) ? name->cpu_s : 0;
    }
    return cpu_s;
}

typedef struct {
    const bool *wanted;
    double *cpu_s;
} CpuQuery;

static void add_if_wanted(const Charge *spent, size_t span, double share, void *context)
{
    CpuQuery *query = context;
    if (query->wanted[spent->account.name])
        query->cpu_s[span] += spent->amounts[COLUMN_CPU] * share;
}

void threads_add_cpu(const Threads *threads, const GRegex *names, const Span *spans, size_t count,
                     double *cpu_s)
{
    g_autofree bool *wanted = g_new(bool, threads->names->len);
    for (guint i = 0; i < threads->names->len; i++)
        wanted[i] = thread_name_matches(threads->names->pdata[i], names);
    ledger_visit(threads->ledger, spans, count, add_if_wanted, &(CpuQuery){wanted, cpu_s});
}

static int busier_first(const void *a, const void *b)
{
    double difference = (*(ThreadName *const *)b)->cpu_s - (*(ThreadName *const *)a)->cpu_s;
    return (difference > 0) - (difference < 0);
}

GPtrArray *threads_busiest_names(const Threads *threads)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < threads->names->len; i++) {
        if (((ThreadName *)threads->names->pdata[i])->threads > 0)
            g_ptr_array_add(names, threads->names->pdata[i]);
    }
    g_ptr_array_sort(names, busier_first);
    return names;
}
