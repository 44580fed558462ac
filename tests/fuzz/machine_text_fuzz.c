/* The input is every file of /proc and /sys that simmer parses, and a program's source file. */
#include "base/each.h"
#include "fuzz.h"
#include "pretend.h"
#include "record/perf/cores.h"
#include "record/proc/descriptors.h"
#include "record/proc/machine.h"
#include "record/proc/maps.h"
#include "record/proc/probe.h"
#include "record/proc/procfs.h"
#include "record/proc/system_calls.h"
#include "record/proc/turns.h"
#include "record/symbols/source_text.h"

#include <sys/socket.h>

static void read_task(void)
{
    proc_read_stat(PRETEND_PID, &(ProcStat){0});
    proc_read_exact_rss(PRETEND_PID);
    proc_read_status_field(PRETEND_PID, "voluntary_ctxt_switches", 10, 0);
    proc_read_thread_name(PRETEND_PID, PRETEND_PID, (char[TASK_NAME_SIZE]){0});
    g_strfreev(proc_read_command(PRETEND_PID));
    g_strfreev(proc_read_mapped_files(PRETEND_PID));
    ThreadCall call;
    if (proc_read_thread_call(PRETEND_PID, PRETEND_PID, &call) == CALL_BLOCKED)
        system_call_name(call.number);
    TurnWatch watch;
    g_assert_true(turn_watch_open(&watch, PRETEND_PID, PRETEND_PID));
    turn_watch_is_running(&watch, &watch);
    turn_watch_close(&watch);
}

/* The tables of sockets are read only for a process that really holds one. */
static void read_sockets(void)
{
    int held = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
    descriptors_are_listening(g_array_append_vals(pids, &(pid_t){getpid()}, 1));
    close(held);
}

static void read_machine(void)
{
    machine_read_load();
    machine_read_own_peak_rss();
    perf_clock_offset_ns();
    g_autoptr(GArray) cpus = perf_list_cpus();
    for (guint i = 1; i < cpus->len; i++)
        g_assert(g_array_index(cpus, int, i - 1) < g_array_index(cpus, int, i));
}

static void read_source(Bytes text)
{
    int fd = pretend_make_file(text);
    StackTable table;
    stack_table_init(&table);
    g_ptr_array_add(table.source_files, g_strdup_printf("/proc/self/fd/%d", fd));
    g_array_append_vals(table.source_facts, &(SourceFacts){.md5 = {text.size % 2}}, 1);
    for (uint32_t line = 1; line < 16; line += 2)
        g_array_append_vals(table.location_lines, &(SourceLine){1, line}, 1);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    source_text_read(&table, NULL, folders);
    EACH (const SourceLine, line, table.location_lines) {
        g_autofree char *found = stack_table_read_text(&table, *line);
        g_assert(!found || !strpbrk(found, "\r\n"));
    }
    stack_table_clear(&table);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pretend_begin(data, size);
    read_task();
    read_sockets();
    read_machine();
    read_source((Bytes){data, size});
    pretend_end();
    return 0;
}
