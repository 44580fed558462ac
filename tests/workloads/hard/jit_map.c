/* Build: gcc -O2 -g -fno-omit-frame-pointer jit_map.c -o jit_map     (x86-64; leaves
 * /tmp/perf-PID.map) Truth: ONE address holds jit_first for the first 25% of the CPU, then
 * jit_second for 75%; both are called by main > run_jit. The code keeps a frame pointer and has no
 * CFI. Map lines carry no time, so only a reader that follows the file as it grows can split them;
 * otherwise the last line should win, with a warning. */
#include "truth.h"
#include <sys/mman.h>
/* push rbp; mov rbp,rsp; L: dec rdi; jnz L; mov eax,ID; pop rbp; ret */
static unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75,
                               0xfb, 0xb8, 0,    0,    0,    0,    0x5d, 0xc3};
KEEP double run_jit(FILE *map, void *at, const char *name, int id, double cpu)
{
    code[10] = (unsigned char)id;
    memcpy(at, code, sizeof code);
    fprintf(map, "%lx %zx %s\n", (unsigned long)at, sizeof code, name);
    fflush(map);
    double t0 = tcpu(), mono = wall(), d;
    do
        CHECK(((int (*)(long))at)(500000) == id);
    while ((d = tcpu() - t0) < cpu);
    TRUTH("%s=%.3f from_monotonic=%.3f", name, d, mono);
    return d;
}
int main(int argc, char **argv)
{
    double s = seconds(argc, argv);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "w");
    void *at =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(map && at != MAP_FAILED);
    run_jit(map, at, "jit_first", 1, s / 4);
    run_jit(map, at, "jit_second", 2, s * 3 / 4);
    truth_cpu();
}
