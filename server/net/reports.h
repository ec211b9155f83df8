// The bodies of the routes that describe the server itself. The caller frees each.
#pragma once

#include "server/net/endpoint.h"

Buffer report_worlds(const Host *host);
Buffer report_demos(void);

// In Prometheus's text format.
Buffer report_metrics(const Endpoint *endpoint);
