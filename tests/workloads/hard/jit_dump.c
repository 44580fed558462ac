/* Build: gcc -O2 -g -fno-omit-frame-pointer jit_dump.c -o jit_dump     (x86-64; leaves
 * ./jit-PID.dump) Peer: perf record -k mono ...; perf inject --jit Truth: ONE address holds
 * jit_first (25% of CPU), then jit_second (75%), under main > run_jit. Records carry
 * CLOCK_MONOTONIC times, so the split must be exact. The code keeps a frame pointer; no unwind
 * record. */
#include "truth.h"
#include <fcntl.h>
#include <sys/mman.h>
/* push rbp; mov rbp,rsp; L: dec rdi; jnz L; mov eax,ID; pop rbp; ret */
static unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75,
                               0xfb, 0xb8, 0,    0,    0,    0,    0x5d, 0xc3};
static int fd;
static void put(const void *p, size_t n)
{
    CHECK(write(fd, p, n) == (ssize_t)n);
}
static void put32(uint32_t v)
{
    put(&v, 4);
}
static void put64(uint64_t v)
{
    put(&v, 8);
}
static void stamp(void)
{
    put64((uint64_t)(wall() * 1e9));
}
KEEP void run_jit(void *at, const char *name, int id, double cpu)
{
    size_t len = strlen(name) + 1;
    code[10] = (unsigned char)id;
    memcpy(at, code, sizeof code);
    put32(0 /* code load */);
    put32(56 + len + sizeof code);
    stamp();
    put32(getpid());
    put32(gettid());
    put64((uintptr_t)at);
    put64((uintptr_t)at);
    put64(sizeof code);
    put64(id);
    put(name, len);
    put(code, sizeof code);
    double t0 = tcpu(), d;
    do
        CHECK(((int (*)(long))at)(500000) == id);
    while ((d = tcpu() - t0) < cpu);
    TRUTH("%s=%.3f", name, d);
}
int main(int argc, char **argv)
{
    double s = seconds(argc, argv);
    char path[64];
    snprintf(path, sizeof path, "jit-%d.dump", (int)getpid());
    CHECK((fd = open(path, O_CREAT | O_TRUNC | O_RDWR, 0644)) >= 0);
    put32(0x4A695444);
    put32(1);
    put32(40);
    put32(62 /* x86-64 */);
    put32(0);
    put32(getpid());
    stamp();
    put64(0);
    CHECK(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) !=
          MAP_FAILED); /* announces the file */
    void *at =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(at != MAP_FAILED);
    run_jit(at, "jit_first", 1, s / 4);
    run_jit(at, "jit_second", 2, s * 3 / 4);
    truth_cpu();
}
