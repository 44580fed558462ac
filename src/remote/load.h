/* Reads how busy another host is. */
#pragma once
#include "launch/options.h"

typedef struct RemoteLoad RemoteLoad;

/* Connects to options->host. */
RemoteLoad *remote_load_open(const LaunchOptions *options, GError **error);
void remote_load_close(RemoteLoad *load);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RemoteLoad, remote_load_close)

/* The CPU seconds that the host has spent busy since it booted, summed over its cores. */
bool remote_load_read(RemoteLoad *load, double *busy_s, GError **error);
