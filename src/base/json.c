#include "base/json.h"

#include "base/suggest.h"

#include <math.h>
#include <string.h>

cJSON *json_new_text(const char *bytes)
{
    if (!bytes)
        return cJSON_CreateNull();
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return cJSON_CreateString(text);
}

cJSON *json_new_texts(char *const *texts, size_t count)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, json_new_text(texts[i]));
    return list;
}

cJSON *json_new_number(double value, int decimals)
{
    if (!isfinite(value))
        return cJSON_CreateNull();
    double scale = pow(10, decimals);
    /* Adding zero turns -0 into 0. */
    return cJSON_CreateNumber(round(value * scale) / scale + 0.0);
}

cJSON *json_new_figure(double value)
{
    int whole_digits = isnormal(value) ? (int)floor(log10(fabs(value))) + 1 : 0;
    return json_new_number(value, CLAMP(6 - whole_digits, 0, 18));
}

cJSON *json_set(cJSON *object, const char *key, cJSON *value)
{
    g_autofree char *valid_key = g_utf8_make_valid(key, -1);
    if (json_get(object, valid_key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, valid_key, value);
    else
        cJSON_AddItemToObject(object, valid_key, value);
    return value;
}

void json_set_text(cJSON *object, const char *key, const char *bytes)
{
    json_set(object, key, json_new_text(bytes));
}

void json_set_number(cJSON *object, const char *key, double value, int decimals)
{
    json_set(object, key, json_new_number(value, decimals));
}

void json_set_figure(cJSON *object, const char *key, double value)
{
    json_set(object, key, json_new_figure(value));
}

void json_set_bool(cJSON *object, const char *key, bool value)
{
    json_set(object, key, cJSON_CreateBool(value));
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_get_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

double json_get_number(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return value && cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

bool json_get_bool(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

double json_number_at(const cJSON *list, int index)
{
    return cJSON_GetNumberValue(cJSON_GetArrayItem(list, index));
}

bool json_holds_only_texts(const cJSON *container)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, container)
        if (!cJSON_IsString(item))
            return false;
    return true;
}

static cJSON *fail_at(const char *text, const char *place, const char *origin, const char *fault,
                      GError **error)
{
    size_t line = 1, column = 1;
    for (; text < place; text++, column++) {
        if (*text == '\n') {
            line++;
            column = 0;
        }
    }
    error_set(error, "%s:%zu:%zu: %s", origin, line, column, fault);
    return NULL;
}

/* cJSON would end the string there, without a word. */
static const char *find_escaped_nul(const char *text, const char *end)
{
    static const char NUL[] = "\\u0000";
    for (; text < end && (text = memchr(text, '\\', end - text)); text += 2) {
        if ((size_t)(end - text) >= strlen(NUL) && memcmp(text, NUL, strlen(NUL)) == 0)
            return text;
    }
    return NULL;
}

cJSON *json_parse(const char *text, size_t length, const char *origin, GError **error)
{
    const char *end = text;
    if (length == 0) {
        error_set(error, "%s is empty", origin);
        return NULL;
    }
    if (!g_utf8_validate_len(text, length, &end))
        return fail_at(text, end, origin, "not UTF-8 text; save the file as UTF-8", error);
    g_autoptr(cJSON) value = cJSON_ParseWithLengthOpts(text, length, &end, false);
    while (value && end < text + length && g_ascii_isspace(*end))
        end++;
    if (!value || end < text + length)
        return fail_at(text, end, origin,
                       "not valid JSON; look there for a missing or extra comma, quote or "
                       "bracket, or a comment",
                       error);
    const char *nul = find_escaped_nul(text, end);
    return nul ? fail_at(text, nul, origin, "a text cannot hold a NUL character", error)
               : g_steal_pointer(&value);
}

cJSON *json_read_file(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    return json_parse(text, length, path, error);
}

bool json_check_keys(const cJSON *object, const char *const *known, GError **error)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        if (!g_strv_contains(known, member->string)) {
            g_autofree char *hint = suggest_hint(member->string, known);
            return error_set(error, "unknown key '%s'%s", member->string, hint);
        }
        if (json_get(object, member->string) != member)
            return error_set(error, "the key '%s' is given twice", member->string);
    }
    return true;
}

char *json_to_line(const cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    size_t length = strlen(text);
    text = g_realloc(text, length + sizeof "\n");
    memcpy(text + length, "\n", sizeof "\n");
    return text;
}

bool json_write_file(const char *path, const cJSON *value, GError **error)
{
    g_autofree char *line = json_to_line(value);
    return g_file_set_contents(path, line, -1, error);
}
