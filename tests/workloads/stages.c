/* A program of three stages, which the environment can make slower.
 *
 *   ./stages [OPS=100]
 *
 * It prints "op" for each operation, which costs 5 ms of CPU: 2.5 in parse(), 1.5 in evaluate() and
 * 1 in render(). EXTRA_MS adds to render(), and with NO_EVALUATE set that stage is left out.
 */
#include "burn.h"
#include <stdio.h>
#include <stdlib.h>

NOINLINE static void parse(void)
{
    burn_ms(2.5);
}
NOINLINE static void evaluate(void)
{
    burn_ms(1.5);
}
NOINLINE static void render(double extra_ms)
{
    burn_ms(1 + extra_ms);
}

int main(int argc, char **argv)
{
    const char *extra_ms = getenv("EXTRA_MS");
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int ops = argc > 1 ? atoi(argv[1]) : 100; ops > 0; ops--, puts("op")) {
        parse();
        if (!getenv("NO_EVALUATE"))
            evaluate();
        render(extra_ms ? atof(extra_ms) : 0);
    }
    return 0;
}
