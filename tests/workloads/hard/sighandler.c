/* Build: gcc -O2 -g sighandler.c -o sighandler    Run: sighandler [seconds] [alt]
 * Truth: 50% main > normal_leaf; 50% main > interrupted > raise > (signal frame) > on_signal >
 * handler_leaf. With "alt" the handler runs on a sigaltstack, so a stack copy lacks the callers:
 * mark those truncated. */
#include "truth.h"
BURNER(normal_leaf)
BURNER(handler_leaf)
static volatile double in_handler;
static char altstack[65536];
static int alt;
KEEP void on_signal(int sig)
{
    char here;
    (void)sig;
    CHECK(alt == ((uintptr_t)&here - (uintptr_t)altstack < sizeof altstack));
    in_handler += handler_leaf(.01);
}
KEEP void interrupted(void)
{
    raise(SIGUSR1);
    NO_TAIL();
}
int main(int argc, char **argv)
{
    double s = seconds(argc, argv), normal = 0;
    alt = argc > 2;
    stack_t ss = {.ss_sp = altstack, .ss_size = sizeof altstack};
    struct sigaction sa = {.sa_handler = on_signal, .sa_flags = alt ? SA_ONSTACK : 0};
    CHECK(!sigaltstack(&ss, NULL) && !sigaction(SIGUSR1, &sa, NULL));
    while (normal + in_handler < s) {
        normal += normal_leaf(.01);
        interrupted();
    }
    CHECK(in_handler > 0);
    TRUTH("normal_leaf=%.3f handler_leaf=%.3f", normal, in_handler);
    truth_cpu();
}
