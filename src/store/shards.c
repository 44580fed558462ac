#include "store/shards.h"

#include "store/files.h"
#include "store/store.h"

#define MARK_PREFIX "shard-"

enum { MOST_SHARDS = 100000, SHARDS_NAMED = 20 };

typedef enum { SHARD_MISSING, SHARD_UNFINISHED, SHARD_FINISHED } ShardState;

typedef struct {
    unsigned index, count;
    ShardState state;
} Shard;

static char *mark_name(unsigned index, unsigned count)
{
    return g_strdup_printf(MARK_PREFIX "%u-of-%u.json", index, count);
}

bool shards_mark(const char *reports, unsigned index, unsigned count, bool finished, GError **error)
{
    g_autoptr(cJSON) mark = cJSON_CreateObject();
    g_autofree char *shard = g_strdup_printf("%u/%u", index, count);
    json_set_number(mark, "schema", 1, 0);
    json_set_text(mark, "shard", shard);
    json_set_bool(mark, "finished", finished);
    g_autofree char *name = mark_name(index, count);
    g_autofree char *path = g_build_filename(reports, name, NULL);
    return store_create(reports, error) && json_write_file(path, mark, error);
}

/* Adds the shard that the `shard` key of a mark or a result names, if it names one. */
static void add_shard(GArray *shards, const cJSON *object, ShardState state)
{
    g_auto(GStrv) parts = g_strsplit(json_get_text(object, "shard") ?: "", "/", 2);
    guint64 index, count;
    if (g_strv_length(parts) == 2 &&
        g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) &&
        g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        g_array_append_vals(shards, &(Shard){index, count, state}, 1);
}

static void add_marks(GArray *shards, const char *reports)
{
    g_autoptr(GPtrArray) names = files_list(reports);
    for (unsigned i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], MARK_PREFIX))
            continue;
        g_autoptr(cJSON) mark = files_read_json(reports, names->pdata[i], NULL);
        add_shard(shards, mark,
                  json_get_bool(mark, "finished") ? SHARD_FINISHED : SHARD_UNFINISHED);
    }
}

bool shards_merge(const char *reports, const char *from, GError **error)
{
    g_autoptr(GArray) shards = g_array_new(false, false, sizeof(Shard));
    add_marks(shards, from);
    for (unsigned i = 0; i < shards->len; i++) {
        Shard shard = g_array_index(shards, Shard, i);
        g_autofree char *name = mark_name(shard.index, shard.count);
        g_autoptr(cJSON) mark = files_read_json(reports, name, NULL);
        if (!json_get_bool(mark, "finished") &&
            !shards_mark(reports, shard.index, shard.count, shard.state == SHARD_FINISHED, error))
            return false;
    }
    return true;
}

static void warn_of(const ShardState *states, unsigned count, ShardState state, const char *remedy,
                    Warnings *warnings)
{
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned found = 0;
    for (unsigned index = 1; index <= count; index++) {
        if (states[index] == state && ++found <= SHARDS_NAMED)
            g_string_append_printf(names, "%s%u/%u", found > 1 ? ", " : "", index, count);
    }
    if (found > SHARDS_NAMED)
        g_string_append_printf(names, " and %u more", found - SHARDS_NAMED);
    if (found)
        warnings_add(warnings, "Shard%s %s %s %s. %s", found > 1 ? "s" : "", names->str,
                     found > 1 ? "are" : "is", state == SHARD_MISSING ? "missing" : "unfinished",
                     remedy);
}

static gint by_count(gconstpointer a, gconstpointer b)
{
    return (int)((const Shard *)a)->count - (int)((const Shard *)b)->count;
}

void shards_check(const char *reports, const cJSON *results, Warnings *warnings)
{
    g_autoptr(GArray) shards = g_array_new(false, false, sizeof(Shard));
    const cJSON *result;
    cJSON_ArrayForEach (result, results)
        add_shard(shards, result, SHARD_FINISHED);
    add_marks(shards, reports);
    g_array_sort(shards, by_count); /* stable, so a mark has the last word on its shard */

    const Shard *all = (const Shard *)shards->data;
    for (unsigned i = 0; i < shards->len;) {
        unsigned count = all[i].count;
        g_autofree ShardState *states = g_new0(ShardState, count + 1);
        for (; i < shards->len && all[i].count == count; i++)
            states[all[i].index] = all[i].state;
        warn_of(states, count, SHARD_MISSING,
                "The report is not the whole suite: merge every shard with simmer report.",
                warnings);
        warn_of(states, count, SHARD_UNFINISHED,
                "Launches are lacking: continue with simmer suite --resume, and merge again.",
                warnings);
    }
}
