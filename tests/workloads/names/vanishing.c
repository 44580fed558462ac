/* vanishing SECONDS LIBRARY [NEW_LIBRARY NEW_PROGRAM] loads this same file built as a library, at
 * once deletes both files or renames the new ones over them, and then works in the library.
 * Truth: nearly all CPU is in main > WORK, whatever name the build gave that. */
#include "../hard/truth.h"

#include <dlfcn.h>

BURNER(WORK)
double (*entry)(double) = WORK;

int main(int argc, char **argv)
{
    void *library = dlopen(argv[2], RTLD_NOW);
    CHECK(library);
    if (argc > 4)
        CHECK(rename(argv[3], argv[2]) == 0 && rename(argv[4], argv[0]) == 0);
    else
        CHECK(unlink(argv[2]) == 0 && unlink(argv[0]) == 0);
    double (**work)(double) = dlsym(library, "entry");
    (*work)(seconds(argc, argv));
    return 0;
}
