/* Writes timeline.json: the launch in slices, from which its page draws any span. */
#pragma once
#include "launch/launch.h"

/* A file that cannot be written fails the launch. */
void timeline_write(Launch *launch);
