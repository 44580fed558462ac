#include "suite/ending.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <time.h>

static volatile sig_atomic_t received, receiver;

void ending_note(int signal)
{
    received = received ?: signal;
}

static void on_signal(int number)
{
    int saved = errno;
    ending_note(number);
    if (receiver)
        kill(receiver, number);
    errno = saved;
}

void ending_catch(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, a suite outlives its terminal. */
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int ending_signal(void)
{
    return received;
}

void ending_forward_to(pid_t child)
{
    receiver = child;
    if (child && received)
        kill(child, received);
}

bool ending_sleep(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (!received && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
    return !received;
}
