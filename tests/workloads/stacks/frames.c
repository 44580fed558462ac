/* Truth: 25% each under main in four functions whose frames are out of the ordinary: one realigned,
 * one of varying size, one called back from the C library, and one that never returns. */
#include "../hard/truth.h"

BURNER(leaf)

static double share;

KEEP void realigned(int size)
{
    _Alignas(64) volatile char aligned[64];
    volatile char varying[size];
    aligned[0] = varying[0] = 0;
    leaf(share + aligned[0] + varying[0]);
    NO_TAIL();
}

KEEP void varying(int size)
{
    volatile char room[size];
    room[0] = 0;
    leaf(share / 20 + room[0]);
    NO_TAIL();
}

KEEP int called_back(const void *left, const void *right)
{
    leaf(share);
    return *(const int *)left - *(const int *)right;
}

KEEP __attribute__((noreturn)) void never_returns(void)
{
    leaf(share);
    exit(0);
}

int main(int argc, char **argv)
{
    share = seconds(argc, argv) / 4;
    realigned(argc);
    for (int i = 1; i <= 20; i++)
        varying(100 * i);
    qsort((int[]){2, 1}, 2, sizeof(int), called_back);
    never_returns();
}
