/* Build: gcc -O2 -g daemon.c -o daemon    Run: daemon [seconds] [stay]
 * Truth: a double-forked grandchild that has called setsid burns `seconds` in daemon_leaf, then
 * ENDS BY ITSELF (alarm as a backstop). The launcher exits at once, or with "stay" waits on a pipe
 * until the daemon ends. The daemon's CPU is in no ppid walk, process group or rusage of the
 * launcher; it still belongs to the run. */
#include "truth.h"
BURNER(daemon_leaf)
int main(int argc, char **argv)
{
    double s = seconds(argc, argv);
    int fd[2];
    char c;
    CHECK(!pipe(fd));
    pid_t sid = getsid(0), p = fork();
    CHECK(p >= 0);
    if (!p) {
        CHECK(setsid() > 0 && (p = fork()) >= 0);
        if (p)
            _exit(0);
        alarm((unsigned)(s * 4) + 3);
        CHECK(getsid(0) != sid);
        double d = daemon_leaf(s);
        TRUTH("role=daemon ppid=%d daemon_leaf=%.3f", (int)getppid(), d);
        truth_cpu();
        return 0;
    }
    close(fd[1]);
    CHECK(waitpid(p, NULL, 0) == p);
    if (argc > 2)
        CHECK(read(fd[0], &c, 1) == 0);
    truth_cpu();
}
