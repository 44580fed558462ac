/* What a command is. */
#pragma once
#include "cli/console.h"

/* --help, the manual page and the completions are all made from this. */
typedef struct {
    const char *name;
    const char *arguments;       /* as in "[OPTIONS] FILE..." */
    const char *summary;         /* one line, without a full stop */
    const char *example;         /* a whole command line */
    const GOptionEntry *options; /* parsed before `run`; use G_OPTION_ARG_FILENAME for any text */
    const char *const *unlisted; /* options of a launch that do not apply, NULL-ended; or NULL */
    bool takes_launch_options;   /* also parse the options of a launch: see cli/launch_options.h */
    bool takes_command; /* its first argument ends the options: the rest are that command's own */
    bool warns_last;    /* in a terminal, its warnings wait until it has given its answer */
    bool hidden;        /* only simmer itself runs it */
    /* `arguments` is what is left after the options, NULL-ended. Returns the exit status. */
    int (*run)(int count, char **arguments);
} Command;

/* Parses the command's options out of `argv`, whose first element is its name, and runs it. */
int command_main(const Command *command, char **argv);
