/* Build: gcc -O2 -g ignore_term.c -o ignore_term
 * Truth: survives (and counts) SIGTERM, SIGINT and SIGHUP, burns `seconds` in stubborn_leaf,
 * exits 3. Stopped early, a profiler must escalate to SIGKILL after a grace time and still write
 * its report; left to finish, it must report exit code 3. */
#include "truth.h"
BURNER(stubborn_leaf)
static volatile sig_atomic_t got;
static void shrug(int sig)
{
    (void)sig;
    got++;
}
int main(int argc, char **argv)
{
    signal(SIGTERM, shrug);
    signal(SIGINT, shrug);
    signal(SIGHUP, shrug);
    raise(SIGTERM);
    CHECK(got >= 1);
    double c = stubborn_leaf(seconds(argc, argv));
    TRUTH("signals_ignored=%d stubborn_leaf=%.3f exit=3", got - 1, c);
    truth_cpu();
    return 3;
}
