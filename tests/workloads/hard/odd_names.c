/* Build: gcc -O2 -g -pthread odd_names.c -o odd_names
 * Truth: 10 threads, 10% of the CPU each, all in named_thread > named_leaf, under 10 distinct
 * awkward names. No sample is dropped or merged, no name adds a stack level, /proc/stat fields stay
 * aligned, and the JSON, SVG and HTML stay well-formed UTF-8 showing the names as text. */
#include "truth.h"
#include <sys/prctl.h>
BURNER(named_leaf)
static const char *names[] = {
    "a) (b) R 1 2",
    "semi;colon",
    "new\nline",
    "<script>&\"'",
    "bad\377\376utf8",
    "esc\x1b[0m",
    "pool 12 34",
    "#hash",
    "",
    "x\xe6\x97\xa5\xe6\x97\xa5\xe6\x97\xa5\xe6\x97\xa5\xe6\x97" /* cut at 15 bytes */};
enum { N = sizeof names / sizeof *names };
static double each;
KEEP void *named_thread(void *arg)
{
    char back[16] = "", hex[33] = "";
    CHECK(!prctl(PR_SET_NAME, arg) && !prctl(PR_GET_NAME, back) && !strcmp(back, arg));
    for (int i = 0; back[i]; i++)
        sprintf(hex + 2 * i, "%02x", (unsigned char)back[i]);
    double c = named_leaf(each);
    TRUTH("tid=%d name_hex=%s named_leaf=%.3f", (int)gettid(), hex, c);
    return NULL;
}
int main(int argc, char **argv)
{
    each = seconds(argc, argv) / N;
    for (int i = 0; i < N; i++) {
        pthread_t t;
        CHECK(!pthread_create(&t, NULL, named_thread, (void *)names[i]) && !pthread_join(t, NULL));
    }
    truth_cpu();
}
