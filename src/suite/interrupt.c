#include "suite/interrupt.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <time.h>

static volatile sig_atomic_t received, receiver;

static void on_signal(int number)
{
    int saved = errno;
    received = received ?: number;
    if (receiver)
        kill(receiver, number);
    errno = saved;
}

void interrupt_catch(int reported)
{
    received = received ?: reported;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, a suite outlives its terminal. */
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int interrupt_signal(void)
{
    return received;
}

void interrupt_forward_to(pid_t child)
{
    receiver = child;
    if (child && received)
        kill(child, received);
}

bool interrupt_sleep(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (!received && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
    return !received;
}
