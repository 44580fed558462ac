/* Sorts the stored results of two sides into the sets of launches that are compared. */
#pragma once
#include "base/json.h"

typedef enum { SIDE_BASE, SIDE_NEW, SIDES } Side;

typedef struct {
    const char *path;     /* a report directory or a .jsonl file */
    const cJSON *results; /* an array; both sides have the same one when they are one report */
    const char *variant;  /* only launches of this variant, or NULL */
} Source;

/* The launches of one workload and variant on one side. */
typedef struct {
    const char *variant; /* NULL if the side has no such launch */
    GPtrArray *ok;       /* of const cJSON, in the order they were stored */
    unsigned failed;
    const char *failure; /* the `err` of the first that failed */
} Group;

/* Its texts and results stay those of the sources. */
typedef struct {
    const char *wl;
    const char *variant; /* tells apart several pairs of one workload; else NULL */
    Group sides[SIDES];
} Pair;

/* Lists (of Pair) each workload, or each of its variants where a side holds several. Within one
 * report, each variant is paired with its workload's base. A launch that a signal cut short is left
 * out. Fails if a variant that was asked for is not there. */
GArray *pairs_find(const Source sources[SIDES], GError **error);

/* Whether the two sides took turns in the same rounds of a suite. */
bool pair_is_interleaved(const Pair *pair);

/* "WL" or "WL (VARIANT)". The caller frees it. */
char *pair_title(const Pair *pair);
