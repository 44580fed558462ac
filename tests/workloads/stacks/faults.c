/* Truth: touch_few takes 5,000 page faults, and touch_many 15,000. */
#include "../hard/truth.h"

#include <sys/mman.h>

static inline __attribute__((always_inline)) void touch(size_t pages)
{
    size_t page = getpagesize();
    char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    for (size_t i = 0; i < pages; i++) {
        ((volatile char *)memory)[i * page] = 1;
        for (int delay = 0; delay < 20000; delay++)
            NO_TAIL();
    }
    munmap(memory, pages * page);
}

KEEP void touch_few(void)
{
    for (int i = 0; i < 50; i++)
        touch(100);
}

KEEP void touch_many(void)
{
    for (int i = 0; i < 150; i++)
        touch(100);
}

int main(void)
{
    touch_few();
    touch_many();
    NO_TAIL();
}
