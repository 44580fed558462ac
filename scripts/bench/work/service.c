/* A service with a pool of named threads. Each waits in one of three ways, for about half a second,
 * and then works down one of 16 paths of calls.
 *
 *   service THREADS CORES      all the threads together use about that many cores, until stopped */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEPTH = 4, MEAN_WAIT_MS = 500, STACK_BYTES = 1 << 16 };
typedef void Branch(unsigned path, int depth);
static Branch left, right;
static double work_s;

static double thread_cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void work(void)
{
    for (double end = thread_cpu_s() + work_s; thread_cpu_s() < end;)
        for (int i = 0; i < 20000; i++)
            __asm__ volatile("");
}

#define BRANCH(name)                                                                               \
    __attribute__((noinline)) static void name(unsigned path, int depth)                           \
    {                                                                                              \
        if (depth == 0)                                                                            \
            work();                                                                                \
        else                                                                                       \
            (path & 1 ? left : right)(path >> 1, depth - 1);                                       \
        __asm__ volatile("# " #name);                                                              \
    }

BRANCH(left)
BRANCH(right)

static void wait_for_work(unsigned way, int ms)
{
    struct timespec until;
    sem_t never;
    if (way == 0) {
        usleep(1000 * ms);
    } else if (way == 1) {
        poll(NULL, 0, ms);
    } else {
        clock_gettime(CLOCK_REALTIME, &until);
        long ns = until.tv_nsec + 1000000L * ms;
        until = (struct timespec){until.tv_sec + ns / 1000000000, ns % 1000000000};
        sem_init(&never, 0, 0);
        sem_timedwait(&never, &until);
    }
}

static void *serve(void *number)
{
    unsigned seed = *(unsigned *)number;
    char name[16];
    snprintf(name, sizeof name, "worker-%u", seed);
    pthread_setname_np(pthread_self(), name);
    for (;;) {
        wait_for_work(rand_r(&seed) % 3, rand_r(&seed) % (2 * MEAN_WAIT_MS));
        left(rand_r(&seed), DEPTH);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static unsigned numbers[10000];
    unsigned count = argc == 3 ? atoi(argv[1]) : 0;
    if (count == 0 || count > sizeof numbers / sizeof *numbers)
        return 2;
    work_s = atof(argv[2]) * MEAN_WAIT_MS / 1000 / count;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)STACK_BYTES * 2);
    for (unsigned i = 0; i < count; i++) {
        numbers[i] = i;
        if (pthread_create(&(pthread_t){0}, &small, serve, &numbers[i]) != 0)
            return 1;
    }
    pause();
}
