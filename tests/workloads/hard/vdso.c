/* Build: gcc -O2 -g vdso.c -o vdso
 * Truth: ~100% under main > clock_loop, mostly clock_gettime > [vdso] (no file on disk; its inner
 * helpers have no symbol, so the frame should at least say vdso). Any sample in the stub is
 * clock_gettime@plt, never _init. sys near 0 shows the vdso fast path was really used (it depends
 * on the clocksource). */
#include "truth.h"
#include <sys/auxv.h>
KEEP long clock_loop(double s)
{
    long n = 0;
    struct timespec t;
    for (double t0 = tcpu(); tcpu() - t0 < s; n += 20000)
        for (int i = 0; i < 20000; i++)
            clock_gettime(CLOCK_MONOTONIC, &t);
    return n;
}
int main(int argc, char **argv)
{
    CHECK(getauxval(AT_SYSINFO_EHDR));
    long n = clock_loop(seconds(argc, argv));
    struct rusage r;
    getrusage(RUSAGE_SELF, &r);
    TRUTH("calls=%ld clock_loop=%.3f sys=%.3f", n, tcpu(),
          r.ru_stime.tv_sec + r.ru_stime.tv_usec / 1e6);
    truth_cpu();
}
