/* Run: reload FIRST.so SECOND.so
 * Truth: the libraries take turns at one address. 25% is in the first, 75% in the second. */
#include "../hard/truth.h"

#include <dlfcn.h>

KEEP uintptr_t use_library(const char *path, double cpu)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    double (*work)(double) = (double (*)(double))dlsym(library, "work");
    Dl_info place;
    CHECK(work && dladdr((void *)work, &place));
    work(cpu);
    CHECK(dlclose(library) == 0);
    return (uintptr_t)place.dli_fbase;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    for (int i = 0; i < 5; i++)
        CHECK(use_library(argv[1], 0.025) == use_library(argv[2], 0.075));
}
