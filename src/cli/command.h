/* What a command is, and how commands talk to the user. */
#pragma once
#include "base/error.h"
#include "base/warnings.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_INCONCLUSIVE = 3, EXIT_SIGNAL = 128 };

/* --help, the manual page and the completions are all made from this. */
typedef struct {
    const char *name;
    const char *arguments;       /* as in "[OPTIONS] FILE..." */
    const char *summary;         /* one line, without a full stop */
    const char *example;         /* a whole command line */
    const GOptionEntry *options; /* parsed before `run`; use G_OPTION_ARG_FILENAME for any text */
    bool takes_launch_options;   /* also parse the options of a launch: see cli/launch_options.h */
    bool hidden;                 /* only simmer itself runs it */
    /* `arguments` is what is left after the options, NULL-ended. Returns the exit status. */
    int (*run)(int count, char **arguments);
} Command;

/* Parses the command's options out of `argv`, whose first element is its name, and runs it. */
int command_main(const Command *command, char **argv);

/* Each prints to stderr. The first two return the exit status for the error. */
int cli_fail(const GError *error);
int cli_fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);
void cli_warn(const Warnings *warnings);
/* One line for people, with control characters in it made harmless. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Copies a line of the measured program's output to stderr, as it is. */
void cli_show_output(const char *bytes, size_t length);

/* Writes a result to stdout and flushes it. Returns EXIT_DONE, or says why not and fails. */
int cli_print(const char *bytes, size_t length);

/* Whether stderr is a terminal, on which one line can be redrawn. */
bool cli_is_terminal(void);
/* Redraws that line; NULL clears it. Does nothing elsewhere. */
void cli_show_progress(const char *line);
