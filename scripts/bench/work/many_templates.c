/* Runs each linked copy of templates.cc in turn, for as many seconds as its argument says. */
#include <stddef.h>
#include <stdlib.h>
#include <time.h>

typedef size_t Work(void);
extern Work *__start_works[], *__stop_works[]; /* the linker's bounds of that section */

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
    size_t total = 0;
    for (ptrdiff_t i = 0; (double)clock() < seconds * CLOCKS_PER_SEC; i++)
        total += __start_works[i % (__stop_works - __start_works)]();
    return total == 0;
}
