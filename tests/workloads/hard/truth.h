/* truth.h: shared by every case. Ground truth goes to stderr as "TRUTH key=value ..." lines.
 * BURNER(f) defines f(cpu_seconds): burns that much of the calling THREAD's CPU with f as the leaf
 * and returns what it really burnt. CPU-based, so the truth holds on a loaded machine; wall >=
 * argv[1]. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __clang__
#define KEEP __attribute__((noinline, used))
#else
#define KEEP __attribute__((noipa, used))
#endif
#define NO_TAIL() __asm__ volatile("" ::: "memory")
#define CHECK(c)                                                                                   \
    do {                                                                                           \
        if (!(c)) {                                                                                \
            fprintf(stderr, "SELFCHECK FAILED line %d: %s\n", __LINE__, #c);                       \
            _exit(99);                                                                             \
        }                                                                                          \
    } while (0)
#define TRUTH(fmt, ...) fprintf(stderr, "TRUTH " fmt "\n", __VA_ARGS__)
static inline double clk(clockid_t id)
{
    struct timespec t;
    clock_gettime(id, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}
static inline double wall(void)
{
    return clk(CLOCK_MONOTONIC);
}
static inline double tcpu(void)
{
    return clk(CLOCK_THREAD_CPUTIME_ID);
}
static inline double seconds(int argc, char **argv)
{
    double s = argc > 1 ? atof(argv[1]) : 2;
    CHECK(s > 0 && s <= 600);
    return s;
}
#define BURNER(f)                                                                                  \
    KEEP double f(double cpu)                                                                      \
    {                                                                                              \
        double t0 = tcpu(), d;                                                                     \
        uint64_t x = __LINE__;                                                                     \
        do {                                                                                       \
            for (int i = 0; i < 40000; i++) {                                                      \
                x = x * 6364136223846793005u + 1;                                                  \
                __asm__ volatile("" : "+r"(x));                                                    \
            }                                                                                      \
        } while ((d = tcpu() - t0) < cpu);                                                         \
        return d;                                                                                  \
    }
/* One line per long-lived process; a tree's CPU is the sum of the cpu_total values. */
static inline void truth_cpu(void)
{
    struct rusage r;
    getrusage(RUSAGE_CHILDREN, &r);
    double self = clk(CLOCK_PROCESS_CPUTIME_ID);
    double kids =
        r.ru_utime.tv_sec + r.ru_stime.tv_sec + (r.ru_utime.tv_usec + r.ru_stime.tv_usec) / 1e6;
    TRUTH("pid=%d cpu_self=%.3f cpu_children=%.3f cpu_total=%.3f", (int)getpid(), self, kids,
          self + kids);
}
