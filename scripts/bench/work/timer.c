/* Runs a command under a sampling timer of 997 Hz that records nothing, since it has no ring. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .sample_period = 1000000000 / 997,
                                   .exclude_kernel = 1};
    if (argc > 1 && syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) >= 0)
        execvp(argv[1], argv + 1);
    perror("timer");
    return 1;
}
