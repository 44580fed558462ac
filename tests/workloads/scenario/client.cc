// Sends server.cc requests, and prints "op" for each.
//
//   ./client PORT SECONDS
//
// Its pace changes every 0.7 s, so ops that are matched to the wrong time give a wrong cost.
// If the server goes away, it hangs.
#include "../burn.h"

#include <arpa/inet.h>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

NOINLINE static void encode_request()
{
    burn_ms(0.5);
}

int main(int, char **argv)
{
    sockaddr_in address = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}, {}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(server, (sockaddr *)&address, sizeof address) != 0)
        return 1;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    double start = seconds(CLOCK_MONOTONIC);
    for (double age; (age = seconds(CLOCK_MONOTONIC) - start) < atof(argv[2]); puts("op")) {
        encode_request();
        char byte = 0;
        if (write(server, &byte, 1) != 1 || read(server, &byte, 1) != 1)
            pause();
        usleep((int)(age / 0.7) % 2 ? 12000 : 1000);
    }
    return 0;
}
