#include "launch/parts/driver_process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTES = 65536, MAX_UNREAD_BYTES = 1024 * 1024, TAIL_BYTES = 600 };
enum { ANSWER_WAIT_MS = 3000 };

struct DriverProcess {
    pid_t pid;
    int input, output, log;
    GString *unread;
    size_t taken; /* of `unread`, as lines */
    bool closed_output;
};

/* Runs in the child, which inherits the signals that simmer blocks or ignores. */
static void set_up_child(gpointer unused G_GNUC_UNUSED)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

DriverProcess *driver_process_start(char **command, const char *log_path, GError **error)
{
    DriverProcess process = {.log = open(log_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (process.log < 0) {
        error_set_errno(error, "cannot create %s", log_path);
        return NULL;
    }
    if (!g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)command, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                          set_up_child, NULL, -1, -1, process.log, NULL, NULL, 0,
                                          &process.pid, &process.input, &process.output, NULL,
                                          error)) {
        g_prefix_error(error, "cannot start the driver: ");
        close(process.log);
        return NULL;
    }
    g_unix_set_fd_nonblocking(process.input, true, NULL);
    process.unread = g_string_new(NULL);
    return g_memdup2(&process, sizeof process);
}

void driver_process_free(DriverProcess *process)
{
    /* Until it is reaped, its id cannot have gone to another group. */
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    close(process->input);
    close(process->output);
    close(process->log);
    g_string_free(process->unread, true);
    g_free(process);
}

int driver_process_fd(const DriverProcess *process)
{
    return process->output;
}

bool driver_process_read(DriverProcess *process, int wait_ms, GError **error)
{
    struct pollfd watch = {process->closed_output ? -1 : process->output, POLLIN};
    if (poll(&watch, 1, wait_ms) <= 0)
        return true;
    char chunk[CHUNK_BYTES];
    ssize_t length = read(process->output, chunk, sizeof chunk);
    process->closed_output = length <= 0;
    g_string_erase(process->unread, 0, (gssize)process->taken);
    process->taken = 0;
    g_string_append_len(process->unread, chunk, MAX(length, 0));
    return process->unread->len <= MAX_UNREAD_BYTES ||
           error_set(error, "wrote over 1 MiB in one line, or while it waited for an answer");
}

bool driver_process_closed_output(const DriverProcess *process)
{
    return process->closed_output;
}

void driver_process_end_line(DriverProcess *process)
{
    g_string_append_c(process->unread, '\n');
}

char *driver_process_take_line(DriverProcess *process)
{
    const char *start = process->unread->str + process->taken;
    const char *end = memchr(start, '\n', process->unread->len - process->taken);
    if (!end)
        return NULL;
    process->taken += end + 1 - start;
    return g_strndup(start, end - start - (end > start && end[-1] == '\r'));
}

bool driver_process_answer(DriverProcess *process, const cJSON *answer, GError **error)
{
    g_autofree char *line = json_to_line(answer);
    for (const char *rest = line; *rest;) {
        ssize_t written = write(process->input, rest, strlen(rest));
        if (written >= 0)
            rest += written;
        else if (errno != EAGAIN)
            return true;
        else if (poll(&(struct pollfd){process->input, POLLOUT}, 1, ANSWER_WAIT_MS) == 0)
            return error_set(error, "does not read the answers on its stdin");
    }
    return true;
}

bool driver_process_has_ended(const DriverProcess *process, int *status)
{
    siginfo_t info = {0};
    waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    *status = info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
    return info.si_pid != 0;
}

char *driver_process_log_tail(const DriverProcess *process)
{
    char tail[TAIL_BYTES + 1] = {0};
    off_t size = lseek(process->log, 0, SEEK_END);
    if (pread(process->log, tail, TAIL_BYTES, MAX(size - TAIL_BYTES, 0)) < 0)
        tail[0] = '\0';
    return g_strdup(g_strstrip(tail));
}
