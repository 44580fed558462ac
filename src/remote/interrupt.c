#include "remote/interrupt.h"

#include <glib.h>
#include <signal.h>

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction former[G_N_ELEMENTS(SIGNALS)];
static volatile sig_atomic_t first, pending;

static void note(int signal)
{
    pending = signal;
    if (!first)
        first = signal;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
        sigaction(SIGNALS[i], NULL, &former[i]);
        if (former[i].sa_handler != SIG_IGN)
            sigaction(SIGNALS[i], &action, NULL);
    }
}

int interrupt_release(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        sigaction(SIGNALS[i], &former[i], NULL);
    int signal = first;
    first = pending = 0;
    return signal;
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
