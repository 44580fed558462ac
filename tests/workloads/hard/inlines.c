/* Build: gcc -O2 -g inlines.c -o inlines    Also: -gz, -gsplit-dwarf, -no-pie, -static, clang
 * -fuse-ld=lld, and stripped with a .gnu_debuglink file. Truth, the same for every build: ~100%
 * main > outer > inl_mid (inlined) > inl_leaf (inlined). */
#include "truth.h"
#define INL static inline __attribute__((always_inline))
INL uint64_t inl_leaf(uint64_t x)
{
    for (int i = 0; i < 100000; i++) {
        x = x * 2862933555777941757u + 3;
        __asm__ volatile("" : "+r"(x));
    }
    return x;
}
INL uint64_t inl_mid(uint64_t x)
{
    return inl_leaf(x ^ 5) + inl_leaf(x + 9);
}
KEEP uint64_t outer(double s)
{
    uint64_t x = 1;
    while (tcpu() < s)
        x = inl_mid(x);
    return x;
}
int main(int argc, char **argv)
{
    outer(seconds(argc, argv));
    TRUTH("inl_leaf=%.3f", tcpu());
    truth_cpu();
}
