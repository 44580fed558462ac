/* Prints "op" after each fixed amount of arithmetic, and never reads its CPU clock while it works:
 * reading it would bring the kernel's figure up to date, which real programs do not do.
 *
 *   clockless OPS
 *
 * At the end it prints the CPU that an op took, on average. */
#include "burn.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int ops = argc > 1 ? atoi(argv[1]) : 500;
    setvbuf(stdout, NULL, _IOLBF, 0);
    double start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int op = 0; op < ops; op++) {
        unsigned long x = 1;
        for (int i = 0; i < 4000000; i++) {
            x = x * 6364136223846793005UL + 1;
            __asm__ volatile("" : "+r"(x));
        }
        puts("op");
    }
    printf("truth op_ms=%.4f\n", (seconds(CLOCK_PROCESS_CPUTIME_ID) - start) * 1e3 / ops);
    return 0;
}
