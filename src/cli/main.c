/* Picks the command. */
#include "base/suggest.h"
#include "cli/commands.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const Command *const COMMANDS[] = {
    &command_run,    &command_show,   &command_replay,  &command_versus,
    &command_suite,  &command_bench,  &command_compare, &command_report,
    &command_export, &command_flame,  &command_latency, &command_settle,
    &command_events, &command_doctor, &command_agent,   NULL,
};

static char *describe_usage(void)
{
    GString *text = g_string_new("Usage: simmer COMMAND [OPTIONS]\n\n"
                                 "Say what a program's work costs once it has warmed up, and where "
                                 "that CPU goes.\n\nCommands:\n");
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (!(*command)->hidden)
            g_string_append_printf(text, "  %-8s  %s\n", (*command)->name, (*command)->summary);
    }
    g_string_append_printf(text,
                           "\n'simmer COMMAND --help' lists a command's options, and 'simmer "
                           "--version' gives the version.\n\nExample:\n  %s\n",
                           command_run.example);
    return g_string_free(text, false);
}

static const Command *find_command(const char *name)
{
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return *command;
    }
    return NULL;
}

static int fail_unknown_command(const char *name)
{
    const char *names[G_N_ELEMENTS(COMMANDS)] = {0}, **next = names;
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (!(*command)->hidden)
            *next++ = (*command)->name;
    }
    g_autofree char *hint = suggest_hint(name, names);
    return cli_fail_usage(
        "unknown command '%s'%s", name,
        *hint ? hint : "; to launch a program use 'simmer run -- PROGRAM', or see 'simmer --help'");
}

static int show_help(const char *name)
{
    if (name) {
        const Command *command = find_command(name);
        return command ? command_main(command, (char *[]){"", "--help", NULL})
                       : fail_unknown_command(name);
    }
    g_autofree char *usage = describe_usage();
    return cli_print(usage, strlen(usage));
}

/* Otherwise a file that simmer opens would take a closed stream's place, and get its output. */
static void fill_closed_streams(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close(fd);
}

static void carry_on(G_GNUC_UNUSED int number)
{
}

/* By itself glibc takes ever larger blocks from its heap, and gives each thread a heap. Arrays that
 * grow then leave holes, which added a third to a long launch's memory. */
static void tune_allocator(void)
{
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    mallopt(M_ARENA_MAX, 1);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    tune_allocator();
    /* A closed pipe or a file size limit is an error to report, with the results still written.
     * SIG_IGN would do that too, but the programs that simmer starts would inherit it. */
    signal(SIGPIPE, carry_on);
    signal(SIGXFSZ, carry_on);
    /* An inherited SIG_IGN would have the kernel reap children, and discard how they ended. */
    signal(SIGCHLD, SIG_DFL);
    if (argc < 2) {
        g_autofree char *usage = describe_usage();
        cli_say("%s", g_strchomp(usage));
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        return show_help(argv[2]);
    if (g_strv_contains((const char *[]){"--version", "-V", NULL}, argv[1])) {
        static const char version[] = "simmer " SIMMER_VERSION "\n";
        return cli_print(version, strlen(version));
    }
    if (argv[1][0] == '-')
        return command_main(&command_drop_in, argv);
    const Command *command = find_command(argv[1]);
    return command ? command_main(command, argv + 1) : fail_unknown_command(argv[1]);
}
