#include "record/runtime/switches.h"

#include <string.h>

static const char ARGUMENTS[] = "arguments";

/* The arguments after the program, each followed by a space. */
static char *join_arguments(char *const *command)
{
    g_autofree char *joined = g_strjoinv(" ", (char **)command + 1);
    return g_strconcat(joined, " ", NULL);
}

bool runtime_is_program(const Runtime *runtime, char *const *command)
{
    g_autofree char *name = g_path_get_basename(command[0]);
    g_autofree char *arguments = join_arguments(command);
    return pattern_matches(runtime->program, name) &&
           (!runtime->arguments || pattern_matches(runtime->arguments, arguments));
}

static char *join_words(const char *first, const char *rest)
{
    return g_strjoin(" ", first, rest && *rest ? rest : NULL, NULL);
}

static void note(cJSON *added, const char *key, const char *words)
{
    g_autofree char *all = join_words(words, json_get_text(added, key));
    json_set_text(added, key, all);
}

static GStrv list_arguments(const RuntimeSwitches *switches)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const cJSON *word;
    if (cJSON_IsString(switches->arguments))
        g_strv_builder_add(words, switches->arguments->valuestring);
    cJSON_ArrayForEach (word, switches->arguments)
        g_strv_builder_add(words, word->valuestring);
    return g_strv_builder_end(words);
}

static char *spell_arguments(const RuntimeSwitches *switches)
{
    g_auto(GStrv) words = list_arguments(switches);
    return g_strjoinv(" ", words);
}

static bool add_arguments(const Runtime *runtime, const RuntimeSwitches *switches, GStrv *command,
                          cJSON *added)
{
    if (!switches->arguments || !runtime_is_program(runtime, *command) || !(*command)[1])
        return false;
    g_autofree char *arguments = join_arguments(*command);
    if (pattern_matches(switches->argument_unless, arguments))
        return false;
    g_autofree char **words = list_arguments(switches);
    size_t count = g_strv_length(*command), more = g_strv_length(words);
    size_t at = pattern_matches(switches->argument_after, (*command)[1]) ? 2 : 1;
    *command = g_renew(char *, *command, count + more + 1);
    memmove(*command + at + more, *command + at, (count + 1 - at) * sizeof(char *));
    memcpy(*command + at, words, more * sizeof(char *));
    g_autofree char *spelt = spell_arguments(switches);
    note(added, ARGUMENTS, spelt);
    return true;
}

bool runtime_add_switches(const Runtime *runtime, const RuntimeSwitches *switches, GStrv *command,
                          GStrv *environment, cJSON *added)
{
    bool any = add_arguments(runtime, switches, command, added);
    const cJSON *variable;
    /* Put simmer's switches first, so that the user's can override them. */
    cJSON_ArrayForEach (variable, switches->prepend) {
        g_autofree char *value =
            join_words(variable->valuestring, g_environ_getenv(*environment, variable->string));
        *environment = g_environ_setenv(*environment, variable->string, value, true);
        note(added, variable->string, variable->valuestring);
        any = true;
    }
    cJSON_ArrayForEach (variable, switches->set) {
        if (g_environ_getenv(*environment, variable->string))
            continue;
        *environment =
            g_environ_setenv(*environment, variable->string, variable->valuestring, true);
        note(added, variable->string, variable->valuestring);
        any = true;
    }
    return any;
}

static void append_without(GString *settings, const char *text, const char *ours)
{
    const char *at = ours ? strstr(text, ours) : NULL;
    g_string_append_len(settings, text, at ? at - text : -1);
    g_string_append_printf(settings, "%s \n", at ? at + strlen(ours) : "");
}

char *runtime_user_settings(char *const *command, char *const *environment, const cJSON *added)
{
    GString *settings = g_string_new(NULL);
    g_autofree char *line = g_strjoinv(" ", (char **)command);
    append_without(settings, line, json_get_text(added, ARGUMENTS));
    for (; *environment; environment++) {
        const char *sign = strchr(*environment, '=');
        g_autofree char *name = sign && added ? g_strndup(*environment, sign - *environment) : NULL;
        const char *ours = name ? json_get_text(added, name) : NULL;
        if (!sign || g_strcmp0(sign + 1, ours) == 0)
            continue;
        g_string_append_len(settings, *environment, sign + 1 - *environment);
        append_without(settings, sign + 1, ours);
    }
    return g_string_free(settings, false);
}

static void spell_variables(const cJSON *variables, GString *text)
{
    const cJSON *variable;
    cJSON_ArrayForEach (variable, variables) {
        g_autofree char *value = g_shell_quote(variable->valuestring);
        g_string_append_printf(text, " %s=%s", variable->string, value);
    }
}

char *runtime_spell_switches(const RuntimeSwitches *switches)
{
    g_autoptr(GString) text = g_string_new(NULL);
    spell_variables(switches->prepend, text);
    spell_variables(switches->set, text);
    g_autofree char *arguments = spell_arguments(switches);
    if (*arguments)
        g_string_append_printf(text, " %s", arguments);
    return text->len ? g_strdup(text->str + 1) : NULL;
}

static bool holds_values(const char *settings, const cJSON *variables)
{
    const cJSON *variable;
    cJSON_ArrayForEach (variable, variables)
        if (!strstr(settings, variable->valuestring))
            return false;
    return true;
}

bool runtime_has_switches(const RuntimeSwitches *switches, const char *settings)
{
    const cJSON *variable;
    cJSON_ArrayForEach (variable, switches->set) {
        g_autofree char *line =
            g_strdup_printf("\n%s=%s ", variable->string, variable->valuestring);
        if (!strstr(settings, line))
            return false;
    }
    g_autofree char *arguments = spell_arguments(switches);
    return holds_values(settings, switches->prepend) && strstr(settings, arguments);
}
