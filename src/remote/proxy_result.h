/* The result of a launch that an agent ran, or was meant to. */
#pragma once
#include "remote/proxy.h"

/* The keys that the options alone decide. */
cJSON *proxy_result_unstarted(const LaunchOptions *options);

/* Once the proxy is done: the agent's result, or else a failed one with the figures that had
 * arrived. A failure names the host. The caller frees it. */
cJSON *proxy_take_result(Proxy *proxy);
