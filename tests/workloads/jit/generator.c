/* A small JIT for x86-64 with known costs.
 *
 *   generator STEP...
 *
 *   map=TEXT   appends TEXT to its perf map; in TEXT, @ is the code's range and | a line ending
 *   later=TEXT the same, but the text is written only at the end
 *   dump=NAME  announces the code in a jitdump, with an unwind record, and drops its frame pointer
 *   age        backdates the map by an hour
 *   give=UID   gives the map to another user
 *   exec       executes itself again, with the remaining steps
 *   fork       goes on in a child, which it waits for
 *   run=S      spends S seconds of CPU in the code, under run_code()
 */
#include "../hard/truth.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* push rbp; mov rbp,rsp; L: dec rdi; jnz L; pop rbp; ret */
static const uint8_t FRAMED[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};
/* sub rsp,40; L: dec rdi; jnz L; add rsp,40; ret */
static const uint8_t FRAMELESS[16] = {0x48, 0x83, 0xec, 40,   0x48, 0xff, 0xcf,
                                      0x75, 0xfb, 0x48, 0x83, 0xc4, 40,   0xc3};
/* clang-format off */
static const uint8_t EH_FRAME[] = {
    /* CIE "zR": pc-relative addresses; the CFA is rsp+8, and the return address is below it */
    20, 0, 0, 0,  0, 0, 0, 0,  1, 'z', 'R', 0,  1, 0x78, 16,  1, 0x1b,  0x0c, 7, 8,  0x90, 1,  0, 0,
    /* FDE: 14 bytes of code, 48 before this field; rsp+48 from offset 4, rsp+8 from 13 */
    20, 0, 0, 0,  28, 0, 0, 0,  0xd0, 0xff, 0xff, 0xff,  14, 0, 0, 0,  0,
    0x44, 0x0e, 48,  0x49, 0x0e, 8,  0,
    0, 0, 0, 0,
};
/* clang-format on */

static uint8_t *code;
static char map_path[64];

static void write_map(const char *text)
{
    FILE *map = fopen(map_path, "a");
    CHECK(map);
    for (; *text; text++) {
        if (*text == '@')
            fprintf(map, "%lx 10", (unsigned long)code);
        else
            fputc(*text == '|' ? '\n' : *text, map);
    }
    fclose(map);
}

static void write_record(FILE *dump, uint32_t id, size_t body_size)
{
    fwrite((uint32_t[]){id, 16 + body_size}, 4, 2, dump);
    fwrite(&(uint64_t){wall() * 1e9}, 8, 1, dump);
}

static void write_dump(const char *name)
{
    static const uint8_t INDEX[20] = {1};
    char path[64];
    snprintf(path, sizeof path, "jit-%d.dump", (int)getpid());
    FILE *dump = fopen(path, "w+");
    CHECK(dump);
    fwrite((uint32_t[]){0x4A695444, 1, 40, 62, 0, getpid(), 0, 0, 0, 0}, 4, 10, dump);
    size_t size = sizeof EH_FRAME + sizeof INDEX;
    write_record(dump, 4, 24 + size);
    fwrite((uint64_t[]){size, sizeof INDEX, size}, 8, 3, dump);
    fwrite(EH_FRAME, sizeof EH_FRAME, 1, dump);
    fwrite(INDEX, sizeof INDEX, 1, dump);
    write_record(dump, 0, 40 + strlen(name) + 1 + sizeof FRAMELESS);
    fwrite((uint64_t[]){0, (uintptr_t)code, (uintptr_t)code, sizeof FRAMELESS, 0}, 8, 5, dump);
    fwrite(name, strlen(name) + 1, 1, dump);
    fwrite(FRAMELESS, sizeof FRAMELESS, 1, dump);
    fflush(dump);
    CHECK(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);
    memcpy(code, FRAMELESS, sizeof FRAMELESS);
}

KEEP void run_code(double cpu_s)
{
    for (double until = tcpu() + cpu_s; tcpu() < until;)
        ((void (*)(long))code)(500000);
}

static const char *value_of(const char *step, const char *key)
{
    return strncmp(step, key, strlen(key)) == 0 ? step + strlen(key) : NULL;
}

int main(int argc, char **argv)
{
    /* A fixed address, so that a map from before an exec still seems to fit. */
    code = mmap((void *)0x20000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, FRAMED, sizeof FRAMED);
    snprintf(map_path, sizeof map_path, "/tmp/perf-%d.map", (int)getpid());
    const char *value, *later = NULL;
    for (int i = 1; i < argc; i++) {
        if ((value = value_of(argv[i], "map="))) {
            write_map(value);
        } else if ((value = value_of(argv[i], "later="))) {
            later = value;
        } else if ((value = value_of(argv[i], "dump="))) {
            write_dump(value);
        } else if ((value = value_of(argv[i], "give="))) {
            CHECK(chown(map_path, atoi(value), -1) == 0);
        } else if ((value = value_of(argv[i], "run="))) {
            run_code(atof(value));
        } else if (strcmp(argv[i], "age") == 0) {
            struct timespec then = {time(NULL) - 3600, 0};
            CHECK(utimensat(AT_FDCWD, map_path, (struct timespec[]){then, then}, 0) == 0);
        } else if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            CHECK(execv(argv[0], argv + i) == 0);
        } else {
            CHECK(strcmp(argv[i], "fork") == 0);
            if (fork() > 0)
                return wait(NULL) < 0;
        }
    }
    if (later)
        write_map(later);
    return 0;
}
