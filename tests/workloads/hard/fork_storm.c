/* Build: gcc -O2 -g fork_storm.c -o fork_storm    Run: fork_storm [seconds] [ms_per_child=2]
 * Truth: short children, one at a time (never more than 2 processes), each re-execs this binary at
 * a new address and burns ms in child_leaf. Tree CPU = cpu_total, nearly all in reaped children,
 * counted once. */
#include "truth.h"
BURNER(child_leaf)
int main(int argc, char **argv)
{
    if (argc == 3 && !strcmp(argv[1], "--child")) {
        child_leaf(atof(argv[2]) / 1e3);
        return 7;
    }
    char *ms = argc > 2 ? argv[2] : "2";
    int n = 0, st;
    for (double end = wall() + seconds(argc, argv); wall() < end; n++) {
        pid_t p = fork();
        CHECK(p >= 0);
        if (!p) {
            execl(argv[0], argv[0], "--child", ms, (char *)NULL);
            _exit(98);
        }
        CHECK(waitpid(p, &st, 0) == p && WIFEXITED(st) && WEXITSTATUS(st) == 7);
    }
    TRUTH("children=%d child_leaf=%.3f", n, n * atof(ms) / 1e3);
    truth_cpu();
}
