/* A driver: a program that clicks, plays or loads the launch. docs/drivers.md has the protocol. */
#pragma once
#include "launch/launch.h"

/* Adds the part for this command, which it copies. */
bool driver_part_add_command(Launch *launch, char **command, GError **error);
