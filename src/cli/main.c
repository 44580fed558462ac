/* Picks the command. */
#include "base/suggest.h"
#include "cli/command.h"

#include <signal.h>
#include <string.h>

extern const Command command_run, command_suite, command_bench, command_compare, command_report,
    command_export, command_flame, command_latency, command_settle, command_events, command_doctor,
    command_agent;
#pragma weak command_run
#pragma weak command_suite
#pragma weak command_bench
#pragma weak command_compare
#pragma weak command_report
#pragma weak command_export
#pragma weak command_flame
#pragma weak command_latency
#pragma weak command_settle
#pragma weak command_events
#pragma weak command_doctor
#pragma weak command_agent

static const Command *const COMMANDS[] = {
    &command_run,    &command_suite,  &command_bench,  &command_compare,
    &command_report, &command_export, &command_flame,  &command_latency,
    &command_settle, &command_events, &command_doctor, &command_agent,
};

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(COMMANDS); i++) {
        if (COMMANDS[i] && strcmp(argv[1], COMMANDS[i]->name) == 0)
            return command_main(COMMANDS[i], argv + 1);
    }
    return cli_fail_usage("unknown command");
}
