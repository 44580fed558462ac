#include "data/recording/pack.h"

#include "data/profile/runtime_frame.h"
#include "data/recording/check.h"
#include "data/result/json.h"

#include <math.h>
#include <string.h>

/* How a member is held in C, and as which type of GVariant it is packed. */
typedef enum {
    AS_END,
    AS_NUMBER,  /* double: d */
    AS_INTEGER, /* int, uint32_t or an enum: i */
    AS_FLAG,    /* bool: b */
    AS_TEXT,    /* char *: ay. It is left out if NULL, as are the next two */
    AS_PATTERN, /* GRegex *: ay */
    AS_LEDGER,  /* Ledger *: ad */
    AS_JSON,    /* cJSON *: ay */
    AS_FACTS,   /* Result *: ay, its JSON */
    AS_TEXTS,   /* GPtrArray * of char *: aay */
    AS_NAMES,   /* FrameNames: ay */
    AS_ROWS,    /* GArray * of structures without pointers or padding: an array of `row` */
    AS_RECORDS, /* GArray * of structures that have `members`: aa{sv} */
} Packing;

typedef struct Member Member;
struct Member {
    const char *key;
    Packing packing;
    size_t offset;
    bool is_news;
    const char *row;
    size_t size; /* of a row or a record */
    const Member *members;
};

#define AT(Type, base, member) (*(Type *)((char *)(base) + (member)->offset))
#define MEMBER(Type, key, name, packing, ...)                                                      \
    {                                                                                              \
        key, packing, offsetof(Type, name), __VA_ARGS__                                            \
    }
#define OF_STREAM(name, ...) MEMBER(SampleStream, #name, name, __VA_ARGS__)
#define OF_SUM(name, ...) MEMBER(WindowSum, #name, name, __VA_ARGS__)
#define OF_RECORDING(key, ...) MEMBER(Recording, key, __VA_ARGS__)
#define ROWS(Type, format) AS_ROWS, .row = (format), .size = sizeof(Type)
#define RECORDS(Type, table) AS_RECORDS, .members = (table), .size = sizeof(Type)
#define NEWS .is_news = true

static const Member STREAM[] = {
    OF_STREAM(kind, AS_INTEGER),
    OF_STREAM(event, AS_TEXT),
    OF_STREAM(frequency, AS_NUMBER),
    OF_STREAM(period, AS_NUMBER),
    OF_STREAM(sees_kernel, AS_FLAG),
    OF_STREAM(excludes_kernel, AS_FLAG),
    OF_STREAM(excludes_user, AS_FLAG),
    OF_STREAM(happens_in_kernel, AS_FLAG),
    OF_STREAM(taken, AS_NUMBER),
    OF_STREAM(lost, AS_NUMBER),
    OF_STREAM(samples, ROWS(ProfileSample, "(duut)")),
    {0},
};

static const Member WINDOW_SUM[] = {
    OF_SUM(key, AS_TEXT),
    OF_SUM(window_key, AS_TEXT),
    OF_SUM(distinct, AS_FLAG),
    OF_SUM(scale, AS_NUMBER),
    {0},
};

/* Stored files have these keys, so one may be added but none changed. */
static const Member RECORDING[] = {
    OF_RECORDING("facts", facts, AS_FACTS, NEWS),
    OF_RECORDING("settle", settings.rules.settle_s, AS_NUMBER, NEWS),
    OF_RECORDING("jit", settings.rules.jit, AS_FLAG, NEWS),
    OF_RECORDING("idle_span", settings.rules.idle_span_s, AS_NUMBER, NEWS),
    OF_RECORDING("idle_wait", settings.rules.idle_wait_s, AS_NUMBER, NEWS),
    OF_RECORDING("peer_cores", settings.rules.peer_cores, AS_NUMBER),
    OF_RECORDING("compile_threads", settings.compile_threads, AS_PATTERN),
    OF_RECORDING("unit", settings.unit, AS_TEXT, NEWS),
    OF_RECORDING("asked_to_settle", settings.asked_to_settle, AS_FLAG),
    OF_RECORDING("must_settle", settings.must_settle, AS_FLAG),
    OF_RECORDING("wanted_windows", settings.wanted_windows, AS_NUMBER, NEWS),

    OF_RECORDING("ticks", ticks, ROWS(Tick, "(ddddd)"), NEWS),
    OF_RECORDING("windows", windows, ROWS(Window, "(ddddtd)"), NEWS),
    OF_RECORDING("first_window", first_window, AS_INTEGER, NEWS),
    OF_RECORDING("counts_ops", counts_ops, AS_FLAG, NEWS),
    OF_RECORDING("ops", ops, AS_NUMBER, NEWS),
    OF_RECORDING("first", first, AS_NUMBER, NEWS),
    OF_RECORDING("op_marks", op_marks, ROWS(OpMark, "(dd)"), NEWS),
    OF_RECORDING("grid", grid, ROWS(double, "d"), NEWS),

    OF_RECORDING("is_whole", is_whole, AS_FLAG),
    OF_RECORDING("exited", ending.exited, AS_FLAG),
    OF_RECORDING("exit", ending.exit, AS_INTEGER),
    OF_RECORDING("stopped", ending.stopped, AS_FLAG),
    OF_RECORDING("stopped_command", ending.stopped_command, AS_FLAG),
    OF_RECORDING("ran_to_its_end", ending.ran_to_its_end, AS_FLAG),
    OF_RECORDING("signal", ending.signal, AS_INTEGER),
    OF_RECORDING("failure", ending.failure, AS_TEXT),
    OF_RECORDING("log_tail", ending.log_tail, AS_TEXT),
    OF_RECORDING("host", ending.host, AS_TEXT),
    OF_RECORDING("fault", ending.fault, AS_TEXT),
    OF_RECORDING("scenario_failure", ending.scenario_failure, AS_TEXT),

    /* The counters come before the ledgers, whose columns they are. */
    OF_RECORDING("counter_names", accounts.counter_names, AS_TEXTS),
    OF_RECORDING("counter_scopes", accounts.counter_scopes, ROWS(CounterScope, "u")),
    OF_RECORDING("tree_charges", accounts.tree, AS_LEDGER),
    OF_RECORDING("thread_charges", accounts.by_thread, AS_LEDGER),
    OF_RECORDING("thread_names", accounts.names, AS_TEXTS),
    OF_RECORDING("threads_named", accounts.threads_named, ROWS(uint32_t, "u")),
    OF_RECORDING("single_threads", accounts.singles, ROWS(SingleThread, "(iiu)")),
    OF_RECORDING("switches", accounts.switches, AS_NUMBER),
    OF_RECORDING("lost_process", accounts.lost_process, AS_FLAG),
    OF_RECORDING("largest_rss", largest_rss_mib, AS_NUMBER),
    OF_RECORDING("speeds", speeds, ROWS(SpeedMark, "(dd)")),

    OF_RECORDING("modules", stacks.modules, AS_TEXTS),
    OF_RECORDING("build_ids", stacks.build_ids, AS_TEXTS),
    OF_RECORDING("module_shifts", stacks.module_shifts, ROWS(uint64_t, "t")),
    OF_RECORDING("names", stacks.names, AS_NAMES),
    OF_RECORDING("location_names", stacks.location_names, ROWS(uint32_t, "u")),
    OF_RECORDING("source_files", stacks.source_files, AS_TEXTS),
    OF_RECORDING("source_facts", stacks.source_facts, ROWS(SourceFacts, "(dttt)")),
    OF_RECORDING("source_texts", stacks.source_texts, AS_TEXTS),
    OF_RECORDING("location_lines", stacks.location_lines, ROWS(SourceLine, "(uu)")),
    OF_RECORDING("locations", stacks.locations, ROWS(Location, "(ttuu)")),
    OF_RECORDING("stacks", stacks.stacks, ROWS(LocationStack, "(uu)")),
    OF_RECORDING("streams", streams, RECORDS(SampleStream, STREAM)),

    OF_RECORDING("compile_frames", jit.compile_frames, AS_PATTERN),
    OF_RECORDING("gc_threads", jit.gc_threads, AS_PATTERN),
    OF_RECORDING("gc_frames", jit.gc_frames, AS_PATTERN),
    OF_RECORDING("helpers", jit.helpers, AS_PATTERN),
    OF_RECORDING("names_show_optimised", jit.names_show_optimised, AS_FLAG),
    OF_RECORDING("optimised", jit.optimised, AS_TEXTS),
    OF_RECORDING("interpreted_frames", jit.tier_frames[TIER_INTERPRETED], AS_PATTERN),
    OF_RECORDING("baseline_frames", jit.tier_frames[TIER_BASELINE], AS_PATTERN),
    OF_RECORDING("optimised_frames", jit.tier_frames[TIER_OPTIMISED], AS_PATTERN),
    OF_RECORDING("methods", jit.compilations.methods, AS_TEXTS),
    OF_RECORDING("jit_events", jit.compilations.events, ROWS(JitEvent, "(dduqyy)")),

    OF_RECORDING("keys", keys, AS_JSON),
    OF_RECORDING("window_keys", window_keys, AS_TEXTS),
    OF_RECORDING("window_sums", window_sums, RECORDS(WindowSum, WINDOW_SUM)),
    OF_RECORDING("times_itself", times_itself, AS_FLAG),
    {0},
};

/* A charge is packed as these numbers, and then one for each column. */
enum { CHARGE_T0, CHARGE_T1, CHARGE_NAME, CHARGE_THREAD, CHARGE_AMOUNTS };

static size_t count_columns(const Recording *recording)
{
    return COLUMN_COUNTERS + recording->accounts.counter_names->len;
}

/* Packing. */

static GVariant *pack_record(const Member *members, const void *base, PackedSoFar *so_far);

/* Takes `text`. */
static GVariant *pack_new_text(char *text)
{
    GVariant *packed = g_variant_new_bytestring(text);
    g_free(text);
    return packed;
}

static GVariant *pack_rows(const Member *member, const GArray *rows, guint from)
{
    g_autofree char *type = g_strconcat("a", member->row, NULL);
    const char *first = rows->len ? rows->data + from * member->size : NULL;
    return g_variant_new_from_data(G_VARIANT_TYPE(type), first, (rows->len - from) * member->size,
                                   true, NULL, NULL);
}

static GVariant *pack_records(const Member *member, const GArray *records)
{
    GVariantBuilder packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" RECORDING_VARIANT_TYPE));
    for (guint i = 0; i < records->len; i++)
        g_variant_builder_add_value(
            &packed, pack_record(member->members, records->data + i * member->size, NULL));
    return g_variant_builder_end(&packed);
}

/* A launch may have tens of thousands of names, and a GVariant for each would cost it milliseconds.
 */
static GVariant *pack_names(const FrameNames *names)
{
    GString *packed = g_string_new(NULL);
    EACH (const ProfileFrame, frame, names->all) {
        const char *tier = frame->tier ?: "";
        g_string_append_c(g_string_append_c(packed, (char)frame->kind), (char)frame->unnamed);
        g_string_append_len(packed, frame->name, (gssize)strlen(frame->name) + 1);
        g_string_append_len(packed, tier, (gssize)strlen(tier) + 1);
    }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(packed);
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true);
}

typedef struct {
    GArray *numbers;
    size_t columns;
} ChargeList;

static void list_charge(const Charge *charge, G_GNUC_UNUSED size_t span, G_GNUC_UNUSED double share,
                        void *context)
{
    const ChargeList *list = context;
    double head[] = {charge->span.t0, charge->span.t1, charge->account.name,
                     charge->account.thread};
    g_array_append_vals(list->numbers, head, CHARGE_AMOUNTS);
    g_array_append_vals(list->numbers, charge->amounts, list->columns);
}

static GVariant *pack_ledger(const Recording *recording, const Ledger *ledger)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));
    ledger_visit(ledger, &ALL_TIME, 1, list_charge,
                 &(ChargeList){numbers, count_columns(recording)});
    return g_variant_new_from_data(G_VARIANT_TYPE("ad"), numbers->data,
                                   numbers->len * sizeof(double), true,
                                   (GDestroyNotify)g_array_unref, numbers);
}

/* NULL if it is to be left out. */
static GVariant *pack_member(const Member *member, const void *base)
{
    switch (member->packing) {
    case AS_NUMBER:
        return g_variant_new_double(AT(double, base, member));
    case AS_INTEGER:
        return g_variant_new_int32(AT(int32_t, base, member));
    case AS_FLAG:
        return g_variant_new_boolean(AT(bool, base, member));
    case AS_NAMES:
        return pack_names(&AT(FrameNames, base, member));
    default:
        break;
    }
    const void *value = AT(void *, base, member);
    switch (value ? member->packing : AS_END) {
    case AS_TEXT:
        return g_variant_new_bytestring(value);
    case AS_PATTERN:
        return g_variant_new_bytestring(g_regex_get_pattern(value));
    case AS_LEDGER:
        return pack_ledger(base, value);
    case AS_JSON:
        return pack_new_text(json_to_line(value));
    case AS_FACTS:
        return pack_new_text(result_to_line(value, RESULT_SHORT));
    case AS_TEXTS:
        return g_variant_new_bytestring_array((const char **)((const GPtrArray *)value)->pdata,
                                              ((const GPtrArray *)value)->len);
    case AS_ROWS:
        return pack_rows(member, value, 0);
    case AS_RECORDS:
        return pack_records(member, value);
    default:
        return NULL;
    }
}

/* `rows` is the next of the counts in `so_far`. */
static GVariant *pack_news(const Member *member, const void *base, const PackedSoFar *so_far,
                           guint **rows)
{
    if (!member->is_news || (member->packing == AS_FACTS && so_far->has_facts))
        return NULL;
    if (member->packing != AS_ROWS)
        return pack_member(member, base);
    const GArray *list = AT(GArray *, base, member);
    GVariant *packed = pack_rows(member, list, **rows);
    *(*rows)++ = list->len;
    return packed;
}

static GVariant *pack_record(const Member *members, const void *base, PackedSoFar *so_far)
{
    GVariantBuilder packed = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(RECORDING_VARIANT_TYPE));
    guint *rows = so_far ? so_far->rows : NULL;
    for (const Member *member = members; member->key; member++) {
        GVariant *value =
            so_far ? pack_news(member, base, so_far, &rows) : pack_member(member, base);
        if (value)
            g_variant_builder_add(&packed, "{sv}", member->key, value);
    }
    return g_variant_builder_end(&packed);
}

GVariant *recording_pack(const Recording *recording)
{
    return pack_record(RECORDING, recording, NULL);
}

GVariant *recording_pack_news(const Recording *recording, PackedSoFar *so_far)
{
    GVariant *packed = pack_record(RECORDING, recording, so_far);
    so_far->has_facts = true;
    return packed;
}

/* Unpacking. */

static bool unpack_record(const Member *members, void *base, GVariant *packed, bool only_news,
                          GError **error);

static char *type_of(const Member *member)
{
    static const char *const TYPES[] = {
        [AS_NUMBER] = "d",   [AS_INTEGER] = "i", [AS_FLAG] = "b",  [AS_TEXT] = "ay",
        [AS_PATTERN] = "ay", [AS_LEDGER] = "ad", [AS_JSON] = "ay", [AS_FACTS] = "ay",
        [AS_TEXTS] = "aay",  [AS_NAMES] = "ay",  [AS_ROWS] = "a",  [AS_RECORDS] = "aa{sv}",
    };
    return g_strconcat(TYPES[member->packing], member->row, NULL);
}

static bool unpack_ledger(const Recording *recording, Ledger **ledger, GVariant *packed)
{
    size_t count = 0, columns = count_columns(recording), step = CHARGE_AMOUNTS + columns;
    const double *numbers = g_variant_get_fixed_array(packed, &count, sizeof(double));
    if (columns > COLUMNS_MOST || count % step != 0)
        return false;
    *ledger = ledger_new(columns, SIZE_MAX);
    for (size_t i = 0; i < count; i++)
        if (!recording_is_plausible(numbers[i]))
            return false;
    for (size_t at = 0; at < count; at += step) {
        const double *row = numbers + at;
        Account account = {(uint32_t)(int64_t)row[CHARGE_NAME],
                           (uint32_t)(int64_t)row[CHARGE_THREAD]};
        ledger_charge(*ledger, (Span){row[CHARGE_T0], row[CHARGE_T1]}, account,
                      row + CHARGE_AMOUNTS);
    }
    return true;
}

/* GLib keeps the few that simmer knows. A damaged file may hold any number of others. */
static const char *intern_tier(const char *tier)
{
    if (g_strv_contains(TIER_NAMES, tier))
        return g_intern_string(tier);
    return *tier ? runtime_frame_intern_text(tier) : NULL;
}

/* A name that came twice would shift the ids of all later ones. */
static bool unpack_names(FrameNames *names, GVariant *packed)
{
    size_t size = 0;
    const char *bytes = g_variant_get_fixed_array(packed, &size, 1);
    for (size_t at = 0, id = 0; at < size; id++) {
        const char *end = bytes + size, *name = at + 2 < size ? bytes + at + 2 : end;
        const char *name_end = memchr(name, 0, end - name);
        const char *tier_end = name_end ? memchr(name_end + 1, 0, end - name_end - 1) : NULL;
        if (!tier_end || (guchar)bytes[at] >= FRAME_KINDS)
            return false;
        const char *tier = intern_tier(name_end + 1);
        if (frame_names_intern(names, (ProfileFrame){name, bytes[at], bytes[at + 1], tier}) != id)
            return false;
        at = tier_end + 1 - bytes;
    }
    return true;
}

static bool unpack_records(const Member *member, GArray *records, GVariant *packed)
{
    for (size_t i = 0; i < g_variant_n_children(packed); i++) {
        g_autoptr(GVariant) child = g_variant_get_child_value(packed, i);
        g_array_set_size(records, records->len + 1);
        if (!unpack_record(member->members, records->data + i * member->size, child, false, NULL))
            return false;
    }
    return true;
}

static void unpack_texts(GPtrArray *texts, GVariant *packed)
{
    g_autofree char **all = g_variant_dup_bytestring_array(packed, NULL);
    for (char **text = all; *text; text++)
        g_ptr_array_add(texts, *text);
}

static void unpack_rows(const Member *member, GArray **rows, GVariant *packed)
{
    size_t count = 0;
    const void *first = g_variant_get_fixed_array(packed, &count, member->size);
    *rows = g_array_append_vals(*rows ?: g_array_new(false, false, member->size), first, count);
}

static cJSON *unpack_json(GVariant *packed)
{
    const char *text = g_variant_get_bytestring(packed);
    return json_parse(text, strlen(text), "the recording", NULL);
}

static bool unpack_facts(Result **facts, GVariant *packed)
{
    Result *read = result_from_json(unpack_json(packed));
    if (read) {
        result_free(*facts);
        *facts = read;
    }
    return read;
}

static bool unpack_member(const Member *member, void *base, GVariant *packed)
{
    switch (member->packing) {
    case AS_NUMBER:
        AT(double, base, member) = g_variant_get_double(packed);
        return true;
    case AS_INTEGER:
        AT(int32_t, base, member) = g_variant_get_int32(packed);
        return true;
    case AS_FLAG:
        AT(bool, base, member) = g_variant_get_boolean(packed);
        return true;
    case AS_TEXT:
        g_free(AT(char *, base, member));
        AT(char *, base, member) = g_variant_dup_bytestring(packed, NULL);
        return true;
    case AS_PATTERN:
        return (AT(GRegex *, base, member) = g_regex_new(g_variant_get_bytestring(packed),
                                                         G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL));
    case AS_LEDGER:
        return unpack_ledger(base, &AT(Ledger *, base, member), packed);
    case AS_JSON:
        cJSON_Delete(AT(cJSON *, base, member));
        return (AT(cJSON *, base, member) = unpack_json(packed));
    case AS_FACTS:
        return unpack_facts(&AT(Result *, base, member), packed);
    case AS_TEXTS:
        unpack_texts(AT(GPtrArray *, base, member), packed);
        return true;
    case AS_NAMES:
        return unpack_names(&AT(FrameNames, base, member), packed);
    case AS_ROWS:
        unpack_rows(member, &AT(GArray *, base, member), packed);
        return true;
    default:
        return unpack_records(member, AT(GArray *, base, member), packed);
    }
}

/* A key that is missing leaves its member as it is, and one that is unknown is passed over. */
static bool unpack_record(const Member *members, void *base, GVariant *packed, bool only_news,
                          GError **error)
{
    for (const Member *member = members; member->key; member++) {
        g_autofree char *type = type_of(member);
        g_autoptr(GVariant) value = g_variant_lookup_value(packed, member->key, NULL);
        if (!value || (only_news && !member->is_news))
            continue;
        if (!g_variant_is_of_type(value, G_VARIANT_TYPE(type)) ||
            !unpack_member(member, base, value))
            return error_set(error, "its '%s' cannot be read", member->key);
    }
    return true;
}

Recording *recording_unpack(GVariant *packed, GError **error)
{
    g_autoptr(Recording) recording = recording_new();
    g_array_set_size(recording->ticks, 0);
    g_array_set_size(recording->stacks.stacks, 0);
    if (!unpack_record(RECORDING, recording, packed, false, error) ||
        !recording_check(recording, error))
        return NULL;
    return g_steal_pointer(&recording);
}

bool recording_unpack_news(Recording *copy, GVariant *packed, GError **error)
{
    guint ticks = copy->ticks->len, windows = copy->windows->len, first = copy->first_window;
    if (unpack_record(RECORDING, copy, packed, true, error) && recording_check(copy, error))
        return true;
    g_array_set_size(copy->ticks, ticks);
    g_array_set_size(copy->windows, windows);
    copy->first_window = first;
    return false;
}
