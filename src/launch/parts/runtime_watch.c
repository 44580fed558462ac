#include "launch/parts/runtime_watch.h"

#include "proc/maps.h"
#include "proc/probe.h"
#include "workload/runtime_switches.h"

#include <errno.h>
#include <signal.h>

/* For how many ticks a process that generates code is searched for a runtime's open files. */
enum { SEARCH_TICKS = 5 };

/* A process that is a runtime, or that generates code and may yet prove to be one. */
typedef struct {
    pid_t pid;
    const Runtime *runtime; /* NULL until known */
    Leftovers *leftovers;   /* NULL unless its switches were set */
    int ticks;
    bool exited;
    uint64_t exec_ns; /* when it became another program, or 0 */
} Process;

struct RuntimeWatch {
    RuntimeWatchConfig config;
    GHashTable *processes; /* pid → Process */
    GHashTable *by_path;   /* a mapped file → its Runtime, or NULL */
};

static void free_process(void *data)
{
    Process *process = data;
    if (process->leftovers)
        leftovers_remove(process->leftovers, process->exec_ns);
    g_free(process);
}

RuntimeWatch *runtime_watch_new(const RuntimeWatchConfig *config)
{
    RuntimeWatch *watch = g_new(RuntimeWatch, 1);
    *watch = (RuntimeWatch){*config, g_hash_table_new_full(NULL, NULL, NULL, free_process),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return watch;
}

void runtime_watch_free(RuntimeWatch *watch)
{
    g_hash_table_unref(watch->processes);
    g_hash_table_unref(watch->by_path);
    g_free(watch);
}

static Process *find_process(const RuntimeWatch *watch, pid_t pid)
{
    return g_hash_table_lookup(watch->processes, GINT_TO_POINTER(pid));
}

static Process *add_process(RuntimeWatch *watch, pid_t pid)
{
    Process *process = find_process(watch, pid);
    if (!process) {
        process = g_new(Process, 1);
        *process = (Process){pid};
        g_hash_table_insert(watch->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

/* `runtime` may be NULL. */
static void recognise(RuntimeWatch *watch, pid_t pid, const Runtime *runtime)
{
    Process *process = runtime ? add_process(watch, pid) : NULL;
    if (!process || process->runtime)
        return;
    process->runtime = runtime;
    if (g_ptr_array_find((GPtrArray *)watch->config.switched, runtime, NULL))
        process->leftovers = leftovers_new(runtime, pid, &watch->config.launch);
    watch->config.on_found(runtime, watch->config.context);
}

static const Runtime *match_path(const RuntimeWatch *watch, const char *path)
{
    for (size_t i = 0; i < watch->config.runtimes->len; i++) {
        const Runtime *runtime = watch->config.runtimes->pdata[i];
        if (runtime_matches(runtime->files, path))
            return runtime;
    }
    return NULL;
}

/* A build maps the same few libraries thousands of times. */
static const Runtime *match_mapped_path(RuntimeWatch *watch, const char *path)
{
    void *runtime;
    if (!g_hash_table_lookup_extended(watch->by_path, path, NULL, &runtime)) {
        runtime = (void *)match_path(watch, path);
        g_hash_table_insert(watch->by_path, g_strdup(path), runtime);
    }
    return runtime;
}

static const Runtime *match_program(const RuntimeWatch *watch, pid_t pid, const char *name)
{
    for (size_t i = 0; i < watch->config.runtimes->len; i++) {
        const Runtime *runtime = watch->config.runtimes->pdata[i];
        if (!runtime_matches(runtime->program, name))
            continue;
        g_auto(GStrv) command = runtime->arguments ? proc_read_command(pid) : NULL;
        if (!runtime->arguments || (command && runtime_is_program(runtime, command)))
            return runtime;
    }
    return NULL;
}

/* Takes `paths`. */
static void search_paths(RuntimeWatch *watch, pid_t pid, GStrv paths)
{
    for (char **path = paths; *path; path++)
        recognise(watch, pid, match_path(watch, *path));
    g_strfreev(paths);
}

static void note_generated_code(RuntimeWatch *watch, pid_t pid)
{
    if (find_process(watch, pid))
        return;
    add_process(watch, pid);
    search_paths(watch, pid, proc_read_open_files(pid));
    recognise(watch, pid, watch->config.fallback);
}

void runtime_watch_note(RuntimeWatch *watch, const TaskEvent *event)
{
    Process *process = find_process(watch, event->pid);
    if (event->kind == TASK_EXECED) {
        if (process)
            process->exec_ns = event->time_ns;
        g_hash_table_remove(watch->processes, GINT_TO_POINTER(event->pid));
        recognise(watch, event->pid, match_program(watch, event->pid, event->name));
    } else if (event->kind == TASK_MAPPED) {
        recognise(watch, event->pid, match_mapped_path(watch, event->name));
        if (g_str_has_prefix(event->name, "//anon") || jit_is_dump_path(event->name))
            note_generated_code(watch, event->pid);
    } else if (event->kind == TASK_BORN && event->pid == event->tid) {
        const Process *parent = find_process(watch, event->parent_pid);
        g_hash_table_remove(watch->processes, GINT_TO_POINTER(event->pid));
        recognise(watch, event->pid, parent ? parent->runtime : NULL);
    } else if (event->kind == TASK_EXITED && event->pid == event->tid && process) {
        process->exited = true;
    }
}

void runtime_watch_inspect(RuntimeWatch *watch, pid_t pid)
{
    search_paths(watch, pid, proc_read_mapped_files(pid));
    g_auto(GStrv) command = proc_read_command(pid);
    g_autofree char *name = command ? g_path_get_basename(*command) : NULL;
    if (name)
        recognise(watch, pid, match_program(watch, pid, name));
}

/* Says whether the process is done with. Its first thread may exit long before the others. */
static gboolean follow_process(G_GNUC_UNUSED void *key, void *value, void *data)
{
    Process *process = value;
    if (process->exited && kill(process->pid, 0) != 0 && errno == ESRCH)
        return true;
    if (!process->runtime && process->ticks++ < SEARCH_TICKS)
        search_paths(data, process->pid, proc_read_open_files(process->pid));
    if (process->leftovers)
        leftovers_look(process->leftovers);
    return false;
}

void runtime_watch_tick(RuntimeWatch *watch)
{
    g_hash_table_foreach_remove(watch->processes, follow_process, watch);
}
