#include "record/perf/record.h"

#include <glib.h>
#include <string.h>

enum {
    WORD = sizeof(uint64_t),
    SAMPLE_TIME_WORD = 2, /* after the address and the task */
    TRAILER_WORDS = 2,    /* the task and the time */
};

/* Reading past the end gives zeroes, and is remembered. */
typedef struct {
    const uint64_t *next, *end;
    bool overran;
} Cursor;

static Cursor cursor_over(const struct perf_event_header *header)
{
    const uint64_t *words = (const void *)header;
    return (Cursor){words + 1, words + MAX(header->size / WORD, 1)};
}

static const uint64_t *take_words(Cursor *cursor, uint64_t count)
{
    if (count > (uint64_t)(cursor->end - cursor->next)) {
        cursor->overran = true;
        return NULL;
    }
    cursor->next += count;
    return cursor->next - count;
}

static uint64_t take_word(Cursor *cursor)
{
    const uint64_t *word = take_words(cursor, 1);
    return word ? *word : 0;
}

/* Takes two 32-bit numbers. */
static void take_halves(Cursor *cursor, void *first, void *second)
{
    uint64_t word = take_word(cursor);
    memcpy(first, &word, WORD / 2);
    memcpy(second, (const char *)&word + WORD / 2, WORD / 2);
}

static const char *take_string(Cursor *cursor)
{
    const char *text = (const char *)cursor->next;
    cursor->overran |= !memchr(text, 0, (cursor->end - cursor->next) * WORD);
    return text;
}

/* Markers among the addresses say whose code follows. */
static void take_chains(Cursor *cursor, PerfSample *sample)
{
    uint64_t count = take_word(cursor);
    const uint64_t *entries = take_words(cursor, count);
    PerfChain *chain = NULL;
    for (size_t i = 0; entries && i < count; i++) {
        if (entries[i] < (uint64_t)PERF_CONTEXT_MAX) {
            if (chain)
                chain->count++;
            continue;
        }
        chain = entries[i] == (uint64_t)PERF_CONTEXT_KERNEL ? &sample->kernel_chain
                : entries[i] == (uint64_t)PERF_CONTEXT_USER ? &sample->user_chain
                                                            : NULL;
        if (chain)
            *chain = (PerfChain){&entries[i + 1], 0};
    }
}

/* The room for the copy is fixed, and is followed by how much of it could be filled. */
static void take_stack(Cursor *cursor, PerfSample *sample)
{
    uint64_t room = take_word(cursor) / WORD;
    if (room == 0)
        return;
    sample->stack = (const uint8_t *)take_words(cursor, room);
    uint64_t filled = take_word(cursor);
    sample->stack_room = room * WORD;
    sample->stack_size = MIN(filled, sample->stack_room);
}

static void take_sample(Cursor *cursor, const struct perf_event_attr *attr, PerfRecord *record)
{
    PerfSample *sample = &record->sample;
    *sample = (PerfSample){.ip = take_word(cursor)};
    take_halves(cursor, &record->pid, &record->tid);
    take_word(cursor); /* the time */
    sample->period =
        attr->sample_type & PERF_SAMPLE_PERIOD ? take_word(cursor) : attr->sample_period;
    if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
        take_chains(cursor, sample);
    if (attr->sample_type & PERF_SAMPLE_REGS_USER)
        sample->abi = take_word(cursor);
    if (sample->abi != PERF_SAMPLE_REGS_ABI_NONE)
        sample->registers = take_words(cursor, __builtin_popcountll(attr->sample_regs_user));
    if (attr->sample_type & PERF_SAMPLE_STACK_USER)
        take_stack(cursor, sample);
}

static void take_mapping(Cursor *cursor, PerfRecord *record)
{
    PerfMapping *mapping = &record->mapping;
    take_halves(cursor, &record->pid, &record->tid);
    mapping->start = take_word(cursor);
    mapping->size = take_word(cursor);
    mapping->offset = take_word(cursor);
    take_halves(cursor, &mapping->major, &mapping->minor);
    mapping->inode = take_word(cursor);
    mapping->generation = take_word(cursor);
    take_halves(cursor, &mapping->protection, &mapping->flags);
    record->name = take_string(cursor);
}

uint64_t perf_record_time(const struct perf_event_header *header)
{
    Cursor cursor = cursor_over(header);
    size_t words = cursor.end - cursor.next;
    if (header->type == PERF_RECORD_SAMPLE)
        return words > SAMPLE_TIME_WORD ? cursor.next[SAMPLE_TIME_WORD] : 0;
    return words >= TRAILER_WORDS ? cursor.end[-1] : 0;
}

bool perf_record_decode(const struct perf_event_header *header, const struct perf_event_attr *attr,
                        PerfRecord *record)
{
    Cursor cursor = cursor_over(header);
    *record = (PerfRecord){header->type, header->misc, perf_record_time(header)};
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(&cursor, attr, record);
        break;
    case PERF_RECORD_MMAP2:
        take_mapping(&cursor, record);
        break;
    case PERF_RECORD_COMM:
        take_halves(&cursor, &record->pid, &record->tid);
        record->name = take_string(&cursor);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        take_halves(&cursor, &record->pid, &record->parent.pid);
        take_halves(&cursor, &record->tid, &record->parent.tid);
        break;
    case PERF_RECORD_SWITCH:
        take_halves(&cursor, &record->pid, &record->tid);
        break;
    case PERF_RECORD_LOST:
        take_word(&cursor); /* the event's id */
        record->lost = take_word(&cursor);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        record->lost = take_word(&cursor);
        break;
    default:
        break;
    }
    return !cursor.overran;
}

int64_t perf_clock_offset_ns(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/timens_offsets", &text, NULL, NULL))
        return 0;
    /* The first line is the monotonic clock's: its name, seconds, and nanoseconds. */
    char *rest = text + strcspn(text, " ");
    uint64_t seconds = g_ascii_strtoll(rest, &rest, 10);
    return (int64_t)(seconds * 1000000000 + g_ascii_strtoll(rest, NULL, 10));
}
