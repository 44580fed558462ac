/* Parses a command's options and prints its help. */
#include "cli/command.h"

#include "base/suggest.h"
#include "cli/launch_options.h"

#include <string.h>

static void append_entries(GArray *all, const GOptionEntry *entries)
{
    for (; entries && entries->long_name; entries++)
        g_array_append_val(all, *entries);
}

static bool takes_value(const GOptionEntry *entry)
{
    return entry->arg != G_OPTION_ARG_NONE && !(entry->flags & G_OPTION_FLAG_NO_ARG);
}

/* The entry for "--name", "--name=value", "-x" or "-xvalue". */
static const GOptionEntry *find_entry(const GOptionEntry *entries, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (; entries->long_name; entries++) {
        if (word[1] == '-' ? strcmp(name + 2, entries->long_name) == 0
                           : word[1] == entries->short_name)
            return entries;
    }
    return NULL;
}

static bool fail_unknown_option(const Command *command, const GOptionEntry *entries,
                                const char *word, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; entries->long_name; entries++) {
        g_autofree char *name = g_strconcat("--", entries->long_name, NULL);
        if (!(entries->flags & G_OPTION_FLAG_HIDDEN))
            g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    g_autofree char *hint = suggest_hint(name, (const char *const *)names);
    if (*hint)
        return error_set_usage(error, "unknown option '%s'%s", name, hint);
    return error_set_usage(error, "unknown option '%s'; see 'simmer %s --help'", name,
                           command->name);
}

/* Sorts words into options and arguments. GLib alone would not take perf's "-F997", nor say which
 * option a misspelt one was meant to be. */
static bool sort_words(const Command *command, const GOptionEntry *entries, char **words,
                       GStrvBuilder *options, GStrvBuilder *arguments, GError **error)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        const char *word = *words;
        if (word[0] != '-' || !word[1]) {
            if (command->takes_command)
                break;
            g_strv_builder_add(arguments, word);
            continue;
        }
        const GOptionEntry *entry = find_entry(entries, word);
        const char *value = word[1] == '-' ? strchr(word, '=') : word[2] ? word + 1 : NULL;
        if (!entry || (value && word[1] != '-' && !takes_value(entry)))
            return fail_unknown_option(command, entries, word, error);
        if (value && !takes_value(entry))
            return error_set_usage(error, "--%s takes no value", entry->long_name);
        value = value ? value + 1 : takes_value(entry) ? *++words : NULL;
        if (takes_value(entry) && !value)
            return error_set_usage(error, "%s needs a value: %s", word, entry->arg_description);
        g_autofree char *option =
            g_strconcat("--", entry->long_name, value ? "=" : NULL, value, NULL);
        g_strv_builder_add(options, option);
    }
    g_strv_builder_addv(arguments, (const char **)words + (g_strcmp0(*words, "--") == 0));
    return true;
}

/* Returns the arguments that are left. */
static GStrv parse(const Command *command, const GOptionEntry *entries, char **argv, GError **error)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new(), arguments = g_strv_builder_new();
    g_strv_builder_add(options, argv[0]);
    if (!sort_words(command, entries, argv + 1, options, arguments, error))
        return NULL;
    g_auto(GStrv) words = g_strv_builder_end(options);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse_strv(context, &words, error) ? g_strv_builder_end(arguments)
                                                               : NULL;
}

static bool is_listed(const Command *command, const GOptionEntry *entry)
{
    return !(entry->flags & G_OPTION_FLAG_HIDDEN) &&
           !(command->unlisted && g_strv_contains(command->unlisted, entry->long_name));
}

/* `launch_entries` is where the options of a launch start among `entries`. */
static int print_help(const Command *command, const GOptionEntry *entries,
                      const GOptionEntry *launch_entries)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Usage: simmer %s %s\n\n%s.\n", command->name, command->arguments,
                    command->summary);
    const char *heading = "Options"; /* waits for an option to stand over */
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry >= launch_entries)
            heading = cli_launch_option_heading(entry->long_name) ?: heading;
        if (!is_listed(command, entry))
            continue;
        if (heading)
            g_string_append_printf(text, "\n%s:\n", g_steal_pointer(&heading));
        char letter[] = {'-', entry->short_name, ',', ' ', '\0'};
        g_autofree char *form = g_strconcat(entry->short_name ? letter : "", "--", entry->long_name,
                                            " ", entry->arg_description, NULL);
        g_string_append_printf(text, "  %-26s  %s\n", g_strchomp(form), entry->description);
    }
    g_string_append_printf(text, "\nExample:\n  %s\n", command->example);
    return cli_print(text->str, text->len);
}

int command_main(const Command *command, char **argv)
{
    gboolean wants_help = false;
    const GOptionEntry help[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL}, {NULL}};
    g_autoptr(GArray) all = g_array_new(true, true, sizeof(GOptionEntry));
    append_entries(all, command->options);
    append_entries(all, help);
    guint own_count = all->len;
    append_entries(all, command->takes_launch_options ? cli_launch_option_entries() : NULL);
    const GOptionEntry *entries = (const GOptionEntry *)all->data;

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) arguments = parse(command, entries, argv, &error);
    if (!arguments)
        return cli_fail(error);
    if (wants_help)
        return print_help(command, entries, entries + own_count);
    if (command->warns_last)
        cli_hold_warnings();
    int status = command->run((int)g_strv_length(arguments), arguments);
    cli_release_warnings();
    return status;
}
