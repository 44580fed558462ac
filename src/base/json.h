/* cJSON with simmer's rules: text is valid UTF-8, and a figure that is unknown (NaN) is null. */
#pragma once
#include "base/error.h"

#include <cjson/cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Any bytes as a JSON string; NULL as null. */
cJSON *json_new_text(const char *bytes);
/* A list of `count` such strings. */
cJSON *json_new_texts(char *const *texts, size_t count);
/* `value` rounded to `decimals` places; a value that is not finite as null. */
cJSON *json_new_number(double value, int decimals);
/* `value` rounded to six significant digits, for costs that may be nanoseconds or seconds. */
cJSON *json_new_figure(double value);

/* Each adds `key` to the object or replaces its value. json_set takes `value` and returns it. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
void json_set_text(cJSON *object, const char *key, const char *bytes);
void json_set_number(cJSON *object, const char *key, double value, int decimals);
void json_set_figure(cJSON *object, const char *key, double value);
void json_set_bool(cJSON *object, const char *key, bool value);

/* Each takes a NULL object, and gives NULL, NaN or false for a key missing or of another type. */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_get_text(const cJSON *object, const char *key);
double json_get_number(const cJSON *object, const char *key);
bool json_get_bool(const cJSON *object, const char *key);
/* NaN if `list` is NULL, too short, or holds no number there. */
double json_number_at(const cJSON *list, int index);

/* Whether every member of a list or an object is a string. True for NULL. */
bool json_holds_only_texts(const cJSON *container);

/* Parses one whole document. The error names `origin`, the line and the column. */
cJSON *json_parse(const char *text, size_t length, const char *origin, GError **error);
cJSON *json_read_file(const char *path, GError **error);

/* Fails on a key of `object` that is repeated, or is not among the NULL-ended `known`. */
bool json_check_keys(const cJSON *object, const char *const *known, GError **error);

/* One line with its newline, which the caller frees. */
char *json_to_line(const cJSON *value);
/* Writes `value` as one line, and replaces `path` only once it is whole. */
bool json_write_file(const char *path, const cJSON *value, GError **error);
