/* Build: gcc -O2 -g -shared -fPIC -DNAME=first -DPAD=16 plugin.c
 * Builds that differ in NAME and PAD have code at the same offsets, with other names and frames. */
#include "../hard/truth.h"

#ifndef PAD
#define PAD 16
#endif

#define JOIN(a, b) a##b
#define LEAF(name) JOIN(name, _leaf)

BURNER(LEAF(NAME))

KEEP double work(double cpu)
{
    volatile char pad[PAD];
    pad[0] = 0;
    return LEAF(NAME)(cpu) + pad[0];
}
