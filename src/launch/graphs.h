/* A launch's flamegraphs. */
#pragma once
#include "launch/launch.h"

/* Writes NAME.folded and NAME.svg in the launch's folder, unless the graph would be empty.
 * `weights` has one entry for each stack of the profile, in the unit of its samples. With `ops`
 * above 0, tooltips also give the cost per op. A file that cannot be written fails the launch. */
void graph_write(Launch *launch, const char *name, const char *title, const double *weights,
                 double ops);
