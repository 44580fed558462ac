/* Build: gcc -O2 -g deep.c -o deep     Variant: add -fno-omit-frame-pointer.   Run: deep [seconds]
 * [depth=300] Truth: ~100% in main > descend x depth > deep_leaf. 300 frames of >= 256 B is ~80 KB:
 * past an 8 KB copy, past the largest copy the kernel allows (65528 B) and past
 * perf_event_max_stack (127). A profiler that cannot reach main must mark those stacks as truncated
 * and report their share. */
#include "truth.h"
BURNER(deep_leaf)
static char *top;
static long used;
KEEP double descend(int n, double s)
{
    volatile char pad[256];
    pad[0] = pad[255] = (char)n;
    if (n == 1)
        used = top - (char *)pad;
    double r = n > 1 ? descend(n - 1, s) : deep_leaf(s);
    CHECK(pad[0] == pad[255]);
    return r;
}
int main(int argc, char **argv)
{
    char mark;
    top = &mark;
    int depth = argc > 2 ? atoi(argv[2]) : 300;
    CHECK(depth >= 1 && depth <= 20000);
    double c = descend(depth, seconds(argc, argv));
    CHECK(used >= 256L * (depth - 1));
    TRUTH("depth=%d stack_bytes=%ld deep_leaf=%.3f", depth, used, c);
    truth_cpu();
}
