#include "cli/launch_options.h"

#include "cli/console.h"
#include "record/launch/input.h"

#include <string.h>

LaunchOptions *cli_launch_options(void)
{
    static LaunchOptions *options;
    if (!options)
        options = launch_options_new();
    return options;
}

/* `spelling` is "--name" or "-x". */
static gboolean take_option(const char *spelling, const char *value, G_GNUC_UNUSED void *unused,
                            GError **error)
{
    const char *name = spelling + strspn(spelling, "-");
    if (launch_options_set(cli_launch_options(), name, value, error))
        return true;
    g_prefix_error(error, "%s: ", spelling);
    return false;
}

const GOptionEntry *cli_launch_option_entries(void)
{
    static GArray *entries;
    if (entries)
        return (const GOptionEntry *)entries->data;
    entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const LaunchOption *option = launch_option_table(); option->name; option++) {
        GOptionEntry entry = {
            .long_name = option->name,
            .short_name = option->letter,
            .flags = (option->value_name ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG) |
                     (option->help ? 0 : G_OPTION_FLAG_HIDDEN),
            .arg = G_OPTION_ARG_CALLBACK,
            .arg_data = take_option,
            .description = option->help,
            .arg_description = option->value_name,
        };
        g_array_append_val(entries, entry);
    }
    return (const GOptionEntry *)entries->data;
}

const char *cli_launch_option_heading(const char *name)
{
    static const struct {
        const char *first_option, *heading;
    } GROUPS[] = {
        {"label", "What is stored of a launch (one measured run)"},
        {"op", "Ops (units of work), and the windows of time in which their cost is measured"},
        {"cap", "Starting and stopping the program"},
        {"load", "Servers"},
        {"kind", "JIT runtimes"},
        {"event", "Samples and counters"},
        {"wl", "Workloads (launches that are defined in JSON)"},
        {"host", "Other hosts"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(GROUPS); i++) {
        if (strcmp(name, GROUPS[i].first_option) == 0)
            return GROUPS[i].heading;
    }
    return NULL;
}

bool cli_warn_of_unread_input(const char *file)
{
    const char *used[] = {cli_launch_options()->input ?: "", file, NULL};
    if (!launch_input_is_waiting(used))
        return false;
    g_autoptr(Warnings) warnings = warnings_new();
    warnings_add(warnings,
                 "No launch sees the input that was piped to simmer. If the program is to "
                 "read it, save it as a file and name that with --input FILE.");
    cli_warn(warnings);
    return true;
}
