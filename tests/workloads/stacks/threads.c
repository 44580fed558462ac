/* Run: threads SECONDS COUNT [leave]
 * Truth: COUNT threads share SECONDS of CPU, all in work > worker_leaf. With "leave", the main
 * thread exits as soon as it has started them. */
#include "../hard/truth.h"

BURNER(worker_leaf)

static double cpu_each;

KEEP void *work(void *result)
{
    worker_leaf(cpu_each);
    NO_TAIL();
    return result;
}

int main(int argc, char **argv)
{
    static pthread_t threads[1024];
    CHECK(argc > 2);
    int count = atoi(argv[2]);
    CHECK(count > 0 && count <= 1024);
    cpu_each = atof(argv[1]) / count;
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
    puts("started");
    fflush(stdout);
    if (argc > 3)
        pthread_exit(NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
