#include "base/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/signalfd.h>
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

static sigset_t choose_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    /* Under nohup, simmer outlives its terminal. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void interrupt_catch(void)
{
    sigset_t signals = choose_signals();
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&signals, number))
            sigaction(number, &action, NULL);
    }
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

int interrupt_block(void)
{
    sigset_t signals = choose_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool interrupt_is_queued(void)
{
    sigset_t signals = choose_signals(), queued;
    sigpending(&queued);
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&signals, number) && sigismember(&queued, number))
            return true;
    }
    return false;
}
