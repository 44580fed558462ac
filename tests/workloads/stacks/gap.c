/* Truth: all of the CPU is in roomy > leaf, on a thread whose stack has pages that it never touches
 * between roomy and its callers. */
#include "../hard/truth.h"

BURNER(leaf)

KEEP static void *roomy(void *cpu_s)
{
    char buffer[20000];
    __asm__ volatile("" : : "r"(buffer) : "memory");
    leaf(*(double *)cpu_s);
    NO_TAIL();
    return NULL;
}

int main(int argc, char **argv)
{
    double cpu_s = seconds(argc, argv);
    pthread_t thread;
    pthread_attr_t small; /* too small for a huge page, which would leave no gap */
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 256 << 10) == 0);
    CHECK(pthread_create(&thread, &small, roomy, &cpu_s) == 0);
    return pthread_join(thread, NULL);
}
