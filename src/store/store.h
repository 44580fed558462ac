/* The files of a report directory that hold results. Any number of processes may add at once. */
#pragma once
#include "base/json.h"
#include "base/warnings.h"

#define STORE_SCOREBOARD "scoreboard.jsonl"
#define STORE_RESULT "result.json"
#define STORE_COMPARISON "compare" /* the folder that simmer compare leaves */
/* The arrays that are most of a result's bytes, NULL-ended. */
#define STORE_BULKY_KEYS ((const char *[]){"series", "windows", NULL})

/* Creates `reports` and its scoreboard if need be. */
bool store_create(const char *reports, GError **error);

/* Creates `reports` if need be, and in it a new folder named after `label`. Returns that folder's
 * name, which is the result's `dir`. */
char *store_reserve_folder(const char *reports, const char *label, GError **error);

/* Where the launches of `path` have their folders: in a report directory, or beside a file. */
char *store_directory_of(const char *path);

/* The path of the folder of `result`. NULL unless its `dir` names a real folder, not a link,
 * directly in `reports`: stored results come from other machines, and are not trusted. */
char *store_find_folder(const char *reports, const cJSON *result);
/* The same, but NULL too if the folder was deleted and its name has gone to another launch.
 * `stored`, if given, gets its result.json, where there is one, less `series` and `windows`. */
char *store_find_own_folder(const char *reports, const cJSON *result, cJSON **stored);
/* Creates that folder and returns its path, or NULL if it is there already or cannot be. */
char *store_restore_folder(const char *reports, const cJSON *result);

/* Writes the result.json of `result` in its folder, and appends its line to scoreboard.jsonl. */
bool store_add(const char *reports, const cJSON *result, GError **error);

/* Appends the line of `result`, which is all of it but `single_threads`: whole or not at all. */
bool store_append(const char *path, const cJSON *result, GError **error);

/* The results in a report directory or a .jsonl file, as an array. Each has a `wl` or a `label`;
 * any other line is a warning that gives its number. They lack `series` and `windows`, which are
 * most of the bytes. */
cJSON *store_read_brief(const char *path, Warnings *warnings, GError **error);
/* The same, but it fails if there is none. */
cJSON *store_read_some(const char *path, Warnings *warnings, GError **error);

/* Reads results one at a time, as they stood when it was opened. */
typedef struct StoreReader StoreReader;

StoreReader *store_reader_open(const char *path, Warnings *warnings, GError **error);
/* Reads `text`, which warnings call `origin`. */
StoreReader *store_reader_new(GBytes *text, const char *origin, Warnings *warnings);
void store_reader_free(StoreReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoreReader, store_reader_free)

/* The next result less its arrays with the keys `without`, as for skim_json(); NULL at the end. */
cJSON *store_reader_next(StoreReader *reader, const char *const *without);
/* All the others, as an array. */
cJSON *store_reader_rest(StoreReader *reader, const char *const *without);
/* How many lines were left out so far. */
size_t store_reader_count_damaged(const StoreReader *reader);
