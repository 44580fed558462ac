#include "present/report/launch/page_data.h"

#include "data/result/facts.h"
#include "data/result/json.h"
#include "flame/colour.h"
#include "flame/put.h"
#include "present/store/timeline_stacks.h"

/* Five bits to a letter, lowest first. A letter from the second half means that more follow. */
static void pack(GString *out, uint64_t number)
{
    static const char LETTERS[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; number >= 32; number /= 32)
        g_string_append_c(out, LETTERS[32 + number % 32]);
    g_string_append_c(out, LETTERS[number]);
}

static void pack_signed(GString *out, int64_t number)
{
    pack(out, number < 0 ? 2 * (uint64_t)-number + 1 : 2 * (uint64_t)number);
}

/* Most stacks directly follow their parent, and most weights equal the one before, so differences
 * take one letter where the numbers took six. */
static void add_stacks(cJSON *data, const TimelineStacks *stacks)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t index = 0;
    EACH (const TimelinePair, stack, stacks->stacks) {
        pack(text, index++ - stack->first);
        pack(text, stack->second);
    }
    json_set_text(data, "stacks", text->str);
    cJSON *slices = cJSON_AddArrayToObject(data, "slices");
    EACH_POINTER (const GArray, slice, stacks->slices) {
        TimelinePair last = {0};
        g_string_truncate(text, 0);
        EACH (const TimelinePair, own, slice) {
            pack_signed(text, own->first - last.first);
            pack_signed(text, own->second - last.second);
            last = *own;
        }
        cJSON_AddItemToArray(slices, cJSON_CreateString(text->str));
    }
}

static void add_frames(cJSON *data, const GPtrArray *frames)
{
    cJSON *kinds = cJSON_AddArrayToObject(data, "kinds");
    for (FlameKind kind = 0; kind < FLAME_KINDS; kind++)
        cJSON_AddItemToArray(kinds, cJSON_CreateString(flame_kind_title(kind)));
    cJSON *names = cJSON_AddArrayToObject(data, "names");
    g_autoptr(GString) styles = g_string_new(NULL);
    EACH_POINTER (const char, name, frames) {
        size_t length;
        FlameKind kind = flame_kind_of(name, &length);
        g_autofree char *label = g_strndup(name, length);
        cJSON_AddItemToArray(names, json_new_text(label));
        pack(styles, kind);
        pack(styles, flame_colour(label, kind));
    }
    json_set_text(data, "styles", styles->str);
}

char *launch_page_data(const Result *result, const StoredTimeline *timeline)
{
    g_autoptr(TimelineStacks) stacks = timeline_stacks_read(timeline);
    if (!stacks)
        return NULL;
    const char *keys[] = {RESULT_KEY(unit), RESULT_KEY(settled_ops), RESULT_KEY(settled_spans),
                          RESULT_KEY(profile)};
    g_autoptr(cJSON) json = result_to_json(result, RESULT_SHORT);
    g_autoptr(cJSON) data = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        cJSON_AddItemReferenceToObject(data, keys[i], json_get(json, keys[i]));
    json_set_bool(data, "leads_with_whole", result_leads_with_whole(result));
    json_set(
        data, "edges",
        cJSON_CreateDoubleArray((const double *)timeline->edges->data, (int)timeline->edges->len));
    add_frames(data, timeline->frames);
    add_stacks(data, stacks);

    g_autofree char *line = json_to_line(data);
    GString *safe = g_string_new(NULL);
    for (const char *at = line; *at; at += *at != '\0') {
        const char *sign = strchrnul(at, '<');
        put_bytes(safe, at, sign - at);
        put(safe, *sign ? "\\u003c" : "");
        at = sign;
    }
    return g_string_free(safe, false);
}
