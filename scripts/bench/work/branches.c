/* Spends its time evenly on a given number of distinct stacks, all 17 calls deep.
 *
 *   branches SECONDS STACKS */
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 17 };
typedef void Branch(unsigned path, int depth);
static Branch left, right;

#define BRANCH(name)                                                                               \
    __attribute__((noinline)) static void name(unsigned path, int depth)                           \
    {                                                                                              \
        for (int i = 0; depth == 0 && i < 50000; i++)                                              \
            __asm__ volatile("");                                                                  \
        if (depth > 0)                                                                             \
            (path & 1 ? left : right)(path >> 1, depth - 1);                                       \
        __asm__ volatile("# " #name);                                                              \
    }

BRANCH(left)
BRANCH(right)

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    while ((double)clock() < atof(argv[1]) * CLOCKS_PER_SEC) {
        for (int i = 0; i < 100; i++)
            left((unsigned)(random() % atol(argv[2])), DEPTH);
    }
    return 0;
}
