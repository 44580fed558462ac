/* The options of a launch, on the command line of any command that takes them. */
#pragma once
#include "launch/options.h"

/* Entries that parse into cli_launch_options(). */
const GOptionEntry *cli_launch_option_entries(void);

/* What the command line gave. Owned by this module. */
LaunchOptions *cli_launch_options(void);
