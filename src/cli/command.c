/* Parses a command's options and prints its help. */
#include "cli/command.h"

#include "base/suggest.h"
#include "cli/launch_options.h"

#include <string.h>

static const GOptionEntry NO_OPTIONS[] = {{NULL}};

static void add_names(GPtrArray *names, const GOptionEntry *entries)
{
    for (; entries->long_name; entries++)
        g_ptr_array_add(names, g_strconcat("--", entries->long_name, NULL));
}

/* GLib's own message names an unknown option, but not the one that was meant. */
static int fail_unknown_option(const Command *command, char **argv, const GError *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    add_names(names, command->options ? command->options : NO_OPTIONS);
    add_names(names, command->takes_launch_options ? cli_launch_option_entries() : NO_OPTIONS);
    g_ptr_array_add(names, g_strdup("--help"));
    g_ptr_array_add(names, NULL);
    for (; *argv; argv++) {
        if (**argv != '-' || !g_str_has_suffix(error->message, *argv))
            continue;
        g_autofree char *word = g_strndup(*argv, strcspn(*argv, "="));
        g_autofree char *hint = suggest_hint(word, (const char *const *)names->pdata);
        if (*hint)
            return cli_fail_usage("unknown option '%s'%s", word, hint);
        return cli_fail_usage("unknown option '%s'; see 'simmer %s --help'", word, command->name);
    }
    return cli_fail(error);
}

static GOptionContext *new_context(const Command *command, const GOptionEntry *help)
{
    GOptionContext *context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, command->options ? command->options : NO_OPTIONS,
                                      NULL);
    if (command->takes_launch_options)
        g_option_context_add_main_entries(context, cli_launch_option_entries(), NULL);
    g_option_context_add_main_entries(context, help, NULL);
    /* What follows a command to launch is that command's own. */
    g_option_context_set_strict_posix(context, strstr(command->arguments, "COMMAND") != NULL);
    return context;
}

static void append_options(GString *text, const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry && entry->long_name; entry++) {
        if (entry->flags & G_OPTION_FLAG_HIDDEN)
            continue;
        char letter[] = {'-', entry->short_name, ',', ' ', '\0'};
        g_autofree char *form = g_strconcat(entry->short_name ? letter : "", "--", entry->long_name,
                                            " ", entry->arg_description, NULL);
        g_string_append_printf(text, "  %-26s  %s\n", form, entry->description);
    }
}

static int print_help(const Command *command, const GOptionEntry *help)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Usage: simmer %s %s\n\n%s.\n\nOptions:\n", command->name,
                    command->arguments, command->summary);
    append_options(text, command->options);
    if (command->takes_launch_options)
        append_options(text, cli_launch_option_entries());
    append_options(text, help);
    g_string_append_printf(text, "\nExample:\n  %s\n", command->example);
    return cli_print(text->str, text->len);
}

int command_main(const Command *command, char **argv)
{
    gboolean wants_help = false;
    const GOptionEntry help[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL}, {NULL}};
    g_autoptr(GOptionContext) context = new_context(command, help);
    g_auto(GStrv) rest = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &rest, &error)) {
        if (g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
            return fail_unknown_option(command, argv, error);
        return cli_fail(error);
    }
    if (wants_help)
        return print_help(command, help);
    char **arguments = rest + 1;
    if (g_strcmp0(*arguments, "--") == 0)
        arguments++;
    return command->run((int)g_strv_length(arguments), arguments);
}
