/* Prints the share of a second for which it was kept from running, by interrupts or otherwise.
 * On a noisy machine that shows a profiler's direct cost far more exactly than a timed run can. */
#include <stdio.h>
#include <time.h>

/* Longer stalls are other programs' turns on the CPU, not the cost of a sample. */
static const double SHORTEST_STALL_S = 1e-6, LONGEST_STALL_S = 5e-4, LENGTH_S = 1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(void)
{
    double start = now(), last = start, stalled_s = 0;
    while (last < start + LENGTH_S) {
        double step = now() - last;
        stalled_s += step > SHORTEST_STALL_S && step < LONGEST_STALL_S ? step : 0;
        last += step;
    }
    printf("stalled %f\n", stalled_s / LENGTH_S);
    return 0;
}
