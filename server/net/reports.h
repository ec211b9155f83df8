// The bodies of the routes that describe the server itself. The caller frees each.
#pragma once

#include "server/net/endpoint.h"

Buffer report_worlds(const Endpoint *endpoint, const char *only); // all, if `only` is NULL
Buffer report_demos(void);

// In Prometheus's text format.
Buffer report_metrics(const Endpoint *endpoint);
