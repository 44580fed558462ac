/* Runs a command, then writes what it cost, so that a profiler's own cost is all the rest.
 *
 *   timed FILE COMMAND [ARG...]
 *
 * FILE gets: CPU seconds, peak RSS in KiB, and CLOCK_MONOTONIC at the end. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    int status = 1;
    struct rusage usage;
    FILE *file = fopen(argv[1], "w");
    if (!file || wait4(child, &status, 0, &usage) < 0)
        return 1;
    double cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    fprintf(file, "%f %ld %f\n", cpu_s + seconds(CLOCK_PROCESS_CPUTIME_ID), usage.ru_maxrss,
            seconds(CLOCK_MONOTONIC));
    return fclose(file) != 0 || status != 0;
}
