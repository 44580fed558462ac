/* Flattens a family: its ancestors, and the layers for a kind, a name and an environment. */
#pragma once
#include "workload/catalog.h"

typedef struct {
    const char *kind, *name;
    char **environment;
} LayerChoice;

/* Returns one object of the keys that apply, which the caller frees. A null stays only in `env`,
 * where it removes a variable. */
cJSON *layers_merge(const Family *family, const LayerChoice *choice, GError **error);
