// A server whose every request costs the same.
//
//   ./server PORT [DIE_AFTER_REQUESTS]
//
// A request is one byte, and so is its answer. Each costs 2 ms of CPU, its system calls included,
// most of it in Service::handle(). It prints "listening" once it is, and runs until it is stopped.
#include "../burn.h"

#include <arpa/inet.h>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <unistd.h>

static const double REQUEST_MS = 2;
static std::atomic<long> requests_left;

struct Service {
    double due = seconds(CLOCK_THREAD_CPUTIME_ID);

    NOINLINE void handle()
    {
        due += REQUEST_MS * 1e-3;
        burn_debt = 0;
        burn_ms((due - seconds(CLOCK_THREAD_CPUTIME_ID)) * 1e3);
    }
};

static void serve(int client)
{
    Service service;
    for (char byte; read(client, &byte, 1) == 1;) {
        if (--requests_left == 0)
            raise(SIGKILL);
        service.handle();
        if (write(client, &byte, 1) != 1)
            break;
    }
    close(client);
}

int main(int argc, char **argv)
{
    requests_left = argc > 2 ? atol(argv[2]) : -1;
    sockaddr_in address = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}, {}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    // A client that did not wait for "listening" would be refused.
    usleep(300000);
    if (bind(listener, (sockaddr *)&address, sizeof address) != 0 || listen(listener, 8) != 0)
        return 1;
    puts("listening");
    fflush(stdout);
    for (int client; (client = accept(listener, nullptr, nullptr)) >= 0;)
        std::thread(serve, client).detach();
    return 1;
}
