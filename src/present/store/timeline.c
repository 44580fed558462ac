#include "present/store/timeline.h"

#include "base/each.h"
#include "data/result/skim.h"
#include "present/store/files.h"

static GArray *read_numbers(const cJSON *list)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        g_array_append_val(numbers, (double){cJSON_GetNumberValue(item)});
    return numbers;
}

/* Takes the text, which is NUL-ended. */
static StoredTimeline *adopt_text(char *taken, size_t length)
{
    g_autofree char *text = taken;
    g_autoptr(cJSON) json = skim_json(text, length, (const char *[]){"stacks", "slices", NULL});
    if (!json)
        return NULL;
    StoredTimeline timeline = {
        .text = g_steal_pointer(&text),
        .edges = read_numbers(json_get(json, "edges")),
        .threads = g_array_new(false, false, sizeof(TimelineThread)),
        .frames = g_ptr_array_new_with_free_func(g_free),
        .compile_cpu_s = read_numbers(json_get(json, "compile_cpu_s")),
        .compilations = read_numbers(json_get(json, "compilations")),
        .deopts = read_numbers(json_get(json, "deopts")),
        .rss = read_numbers(json_get(json, "rss")),
    };
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "threads")) {
        TimelineThread thread = {g_strdup(json_get_text(item, "name") ?: ""),
                                 read_numbers(json_get(item, "cpu_s"))};
        g_array_append_val(timeline.threads, thread);
    }
    cJSON *frame;
    cJSON_ArrayForEach (frame, json_get(json, "frames"))
        g_ptr_array_add(timeline.frames, g_steal_pointer(&frame->valuestring) ?: g_strdup(""));
    return g_memdup2(&timeline, sizeof timeline);
}

StoredTimeline *stored_timeline_parse(const char *text, size_t length)
{
    return adopt_text(g_string_free(g_string_new_len(text, (gssize)length), false), length);
}

StoredTimeline *stored_timeline_read(const char *folder)
{
    size_t length;
    char *text = files_read(folder, "timeline.json", &length);
    return text ? adopt_text(text, length) : NULL;
}

void stored_timeline_free(StoredTimeline *timeline)
{
    EACH (TimelineThread, thread, timeline->threads) {
        g_free(thread->name);
        g_array_unref(thread->cpu_s);
    }
    g_array_unref(timeline->threads);
    g_array_unref(timeline->edges);
    g_array_unref(timeline->compile_cpu_s);
    g_array_unref(timeline->compilations);
    g_array_unref(timeline->deopts);
    g_array_unref(timeline->rss);
    g_ptr_array_unref(timeline->frames);
    g_free(timeline->text);
    g_free(timeline);
}
