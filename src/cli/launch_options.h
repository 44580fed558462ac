/* The options of a launch, on the command line of any command that takes them. */
#pragma once
#include "record/launch/options.h"

/* Entries that parse into cli_launch_options(). */
const GOptionEntry *cli_launch_option_entries(void);

/* For --help: the heading of the group that starts at this option, or NULL if none does. */
const char *cli_launch_option_heading(const char *name);

/* What the command line gave. Owned by this module. */
LaunchOptions *cli_launch_options(void);

/* For a command whose launches do not get simmer's stdin: warns if data waits there, unless it is
 * that of --input or of `file`, which may be NULL. Returns whether it warned. */
bool cli_warn_of_unread_input(const char *file);
