/* Build: gcc -O2 -g flood.c -o flood    Run: flood [seconds] [MB_per_second=100] >/dev/null
 * Truth: writes exactly seconds*MB_per_second MiB to stdout (NULs, invalid UTF-8, no newline at
 * all), paced by CPU burnt in flood_leaf. The profiler must not deadlock, buffer it all, or let it
 * corrupt its JSON line. */
#include "truth.h"
BURNER(flood_leaf)
static unsigned char block[1 << 20];
KEEP void spew(void)
{
    for (size_t off = 0; off < sizeof block;) {
        ssize_t w = write(1, block + off, sizeof block - off);
        CHECK(w > 0);
        off += w;
    }
}
int main(int argc, char **argv)
{
    double s = seconds(argc, argv), rate = argc > 2 ? atof(argv[2]) : 100, leaf = 0, blocked = 0;
    long n = (long)(s * rate);
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = i % 256 == '\n' ? '{' : i % 256;
    for (long i = 0; i < n; i++) {
        double t = wall();
        spew();
        blocked += wall() - t;
        leaf += flood_leaf(1 / rate);
    }
    TRUTH("stdout_bytes=%ld flood_leaf=%.3f wall_in_write=%.3f", n << 20, leaf, blocked);
    truth_cpu();
}
