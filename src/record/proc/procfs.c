#include "record/proc/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STATE = 3,
    PPID,
    FLAGS = 9,
    MINFLT,
    CMINFLT,
    MAJFLT,
    CMAJFLT,
    STIME = 15,
    CUTIME,
    CSTIME,
    NUM_THREADS = 20,
    STARTTIME = 22,
    RSS = 24,
    STARTSTACK = 28,
    SIGIGNORE = 33,
    PROCESSOR = 39,
    RT_PRIORITY
};

/* Of FLAGS, from the kernel's include/linux/sched.h. */
enum { PF_EXITING = 0x4 };

/* Reads a short file without allocating, and returns its length or -1. */
G_GNUC_PRINTF(3, 4)
static ssize_t read_short_file(char *text, size_t size, const char *format, ...)
{
    char path[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[MAX(length, 0)] = '\0';
    return length;
}

bool proc_stat_parse(const char *text, ProcStat *stat)
{
    /* The name may hold anything, parentheses included, but nothing after it does. */
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < 4)
        return false;
    long long fields[RT_PRIORITY + 1];
    char *at = (char *)name_end + 3;
    for (int field = PPID; field <= RT_PRIORITY; field++) {
        if (*at != ' ')
            return false;
        fields[field] = strtoll(at, &at, 10);
    }
    double tick_s = 1.0 / (double)sysconf(_SC_CLK_TCK);
    *stat = (ProcStat){
        .state = name_end[2],
        .exiting = fields[FLAGS] & PF_EXITING,
        .ignores_children = fields[SIGIGNORE] >> (SIGCHLD - 1) & 1,
        .parent = (pid_t)fields[PPID],
        .system_s = (double)fields[STIME] * tick_s,
        .faults = (uint64_t)fields[MINFLT] + fields[MAJFLT],
        .children_user_s = (double)fields[CUTIME] * tick_s,
        .children_system_s = (double)fields[CSTIME] * tick_s,
        .children_faults = (uint64_t)fields[CMINFLT] + fields[CMAJFLT],
        .start_time = fields[STARTTIME],
        .threads = fields[NUM_THREADS],
        .rss_mib = (double)fields[RSS] * getpagesize() / (1 << 20),
        .stack_start = fields[STARTSTACK],
        .cpu = (int)fields[PROCESSOR],
        .is_real_time = fields[RT_PRIORITY] != 0,
    };
    return true;
}

bool proc_is_of_this_namespace(void)
{
    g_autofree char *self = g_file_read_link("/proc/self", NULL);
    return self && strtol(self, NULL, 10) == getpid();
}

bool proc_read_stat(pid_t pid, ProcStat *stat)
{
    char text[1024];
    return read_short_file(text, sizeof text, "/proc/%d/stat", pid) > 0 &&
           proc_stat_parse(text, stat);
}

double proc_read_rss_without_leader(pid_t pid)
{
    g_autoptr(GArray) tids = proc_list_threads(pid);
    ProcStat stat;
    bool found = tids->len > 0 && proc_read_stat(g_array_index(tids, pid_t, tids->len - 1), &stat);
    return found ? stat.rss_mib : 0;
}

double proc_read_exact_rss(pid_t pid)
{
    char text[256];
    const char *field = read_short_file(text, sizeof text, "/proc/%d/smaps_rollup", pid) > 0
                            ? strstr(text, "\nRss:")
                            : NULL;
    return field ? (double)strtoull(field + strlen("\nRss:"), NULL, 10) / 1024 : 0;
}

double proc_read_cpu(pid_t pid)
{
    clockid_t clock;
    struct timespec cpu;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &cpu) != 0)
        return NAN;
    return (double)cpu.tv_sec + (double)cpu.tv_nsec * 1e-9;
}

ThreadSchedule proc_schedule_parse(const char *text)
{
    char *at;
    ThreadSchedule schedule = {.cpu_s = (double)strtoull(text, &at, 10) * 1e-9};
    schedule.delay_s = (double)strtoull(at, &at, 10) * 1e-9;
    schedule.turns = (double)strtoull(at, NULL, 10);
    return schedule;
}

bool proc_read_thread_schedule(pid_t pid, pid_t tid, ThreadSchedule *schedule)
{
    char text[96];
    if (read_short_file(text, sizeof text, "/proc/%d/task/%d/schedstat", pid, tid) <= 0)
        return false;
    *schedule = proc_schedule_parse(text);
    return true;
}

CallReading proc_read_thread_call(pid_t pid, pid_t tid, ThreadCall *call)
{
    char text[256], *at = text;
    if (read_short_file(text, sizeof text, "/proc/%d/task/%d/syscall", pid, tid) <= 0)
        return errno == EPERM || errno == EACCES ? CALL_FORBIDDEN : CALL_GONE;
    *call = (ThreadCall){strtol(text, &at, 10)};
    if (at == text)
        return CALL_RUNNABLE;
    call->first_argument = strtoull(at, NULL, 16);
    /* The call's arguments, if any, come before these two. */
    while (*at == ' ') {
        call->sp = call->pc;
        call->pc = strtoull(at + 1, &at, 16);
    }
    return call->sp != 0 ? CALL_BLOCKED : CALL_GONE;
}

bool proc_read_thread_stat(pid_t pid, pid_t tid, ProcStat *stat)
{
    char text[1024];
    return read_short_file(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid) > 0 &&
           proc_stat_parse(text, stat);
}

double proc_read_thread_faults(pid_t pid, pid_t tid)
{
    ProcStat stat;
    return proc_read_thread_stat(pid, tid, &stat) ? (double)stat.faults : NAN;
}

bool proc_read_thread_name(pid_t pid, pid_t tid, char name[TASK_NAME_SIZE])
{
    char text[TASK_NAME_SIZE + 1];
    ssize_t length = read_short_file(text, sizeof text, "/proc/%d/task/%d/comm", pid, tid);
    if (length <= 0)
        return false;
    text[length - 1] = '\0'; /* the kernel's newline; the name may hold others */
    g_strlcpy(name, text, TASK_NAME_SIZE);
    return true;
}

static GArray *list_numbers(const char *path)
{
    GArray *numbers = g_array_new(false, false, sizeof(pid_t));
    DIR *folder = opendir(path);
    if (!folder)
        return numbers;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
        if (number > 0)
            g_array_append_val(numbers, number);
    }
    closedir(folder);
    return numbers;
}

GArray *proc_list_processes(void)
{
    return list_numbers("/proc");
}

GArray *proc_list_threads(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return list_numbers(path);
}
