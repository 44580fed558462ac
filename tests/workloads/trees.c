/* Trees of known CPU, in shapes that are easy to miscount.
 *
 *   trees rename      one thread: 0.3 s as "first", then 0.6 s as "second"
 *   trees unwaited    40 children of 20 ms that nobody waits for, since SIGCHLD is ignored
 *   trees crowd N S   N threads that each burn S seconds, and all live until the last is done
 *   trees faults      a thread "toucher" that faults in 5,000 pages, then lives for a second
 *   trees busy        threads "left" and "right" that burn until they are killed */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "burn.h"
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 5000, MOST_THREADS = 1000 };
static pthread_barrier_t all_done;
static double each_s;

NOINLINE static void work(double cpu_s)
{
    burn_ms(cpu_s * 1e3);
}

static void change_name(void)
{
    pthread_setname_np(pthread_self(), "first");
    work(0.3);
    pthread_setname_np(pthread_self(), "second");
    work(0.6);
}

static void leave_unwaited(void)
{
    signal(SIGCHLD, SIG_IGN);
    for (int i = 0; i < 40; i++) {
        if (fork() == 0) {
            work(0.02);
            _exit(0);
        }
        wait(NULL); /* fails, but only once the child has gone */
    }
    usleep(500000);
}

static void *join_crowd(void *unused)
{
    work(each_s);
    pthread_barrier_wait(&all_done);
    sleep(1);
    return unused;
}

static void *touch_pages(void *unused)
{
    pthread_setname_np(pthread_self(), "toucher");
    size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++) {
        memory[i * page] = 1;
        if (i == PAGES / 2)
            sleep(1);
    }
    return unused;
}

static void *burn_for_ever(void *name)
{
    pthread_setname_np(pthread_self(), name);
    work(60);
    return NULL;
}

static void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, body, i % 2 ? "right" : "left");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    const char *shape = argc > 1 ? argv[1] : "";
    if (strcmp(shape, "rename") == 0) {
        change_name();
    } else if (strcmp(shape, "unwaited") == 0) {
        leave_unwaited();
    } else if (strcmp(shape, "faults") == 0) {
        run_threads(1, touch_pages);
    } else if (strcmp(shape, "busy") == 0) {
        run_threads(2, burn_for_ever);
    } else if (strcmp(shape, "crowd") == 0 && argc == 4 && atoi(argv[2]) <= MOST_THREADS) {
        each_s = atof(argv[3]);
        pthread_barrier_init(&all_done, NULL, atoi(argv[2]));
        run_threads(atoi(argv[2]), join_crowd);
    } else {
        return 2;
    }
    return 0;
}
