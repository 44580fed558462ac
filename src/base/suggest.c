#include "base/suggest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_NAME = 127 };

/* Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_NAME), b_length = strnlen(b, LONGEST_NAME);
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int changed = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            int best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + changed);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *suggest_nearest(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t too_far = MAX(strlen(word) / 3, 2) + 1;
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (distance < too_far && distance < strlen(*names)) {
            too_far = distance;
            nearest = *names;
        }
    }
    return nearest;
}

char *suggest_hint(const char *word, const char *const *names)
{
    const char *nearest = suggest_nearest(word, names);
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}
