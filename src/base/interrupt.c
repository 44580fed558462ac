#include "base/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <time.h>

static volatile sig_atomic_t first, pending, receiver;

static void on_signal(int number)
{
    int saved = errno;
    first = first ?: number;
    pending = number;
    if (receiver)
        kill(receiver, number);
    errno = saved;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, simmer outlives its terminal. */
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int interrupt_first(void)
{
    return first;
}

int interrupt_pending(void)
{
    return pending;
}

int interrupt_take(void)
{
    return __atomic_exchange_n(&pending, 0, __ATOMIC_SEQ_CST);
}

void interrupt_forward_to(pid_t child)
{
    receiver = child;
    if (child && first)
        kill(child, first);
}

bool interrupt_sleep(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (!first && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
    return !first;
}
