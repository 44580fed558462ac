/* Build: gcc -O2 -g -pthread thread_churn.c -o thread_churn    Run: thread_churn [seconds]
 * [ms_per_thread=1] Truth: seconds*1000/ms threads (2000), one after another, each burning ms of
 * CPU in churn_leaf; that is most of the process's CPU. A 1-s /proc/PID/task poll sees almost none
 * of them; /proc/PID/stat has it all. With ms below the sampling period a per-task timer may never
 * fire: report samples against true CPU. */
#include "truth.h"
BURNER(churn_leaf)
static double each, burnt;
KEEP void *churn_thread(void *a)
{
    burnt += churn_leaf(each);
    return a;
}
int main(int argc, char **argv)
{
    each = (argc > 2 ? atof(argv[2]) : 1) / 1e3;
    CHECK(each > 0);
    int n = (int)(seconds(argc, argv) / each + .5);
    for (int i = 0; i < n; i++) {
        pthread_t t;
        CHECK(!pthread_create(&t, NULL, churn_thread, NULL) && !pthread_join(t, NULL));
    }
    CHECK(burnt >= n * each * .999);
    TRUTH("threads=%d churn_leaf=%.3f main_thread=%.3f", n, burnt, tcpu());
    truth_cpu();
}
