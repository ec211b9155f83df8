// What the server says of itself. The caller frees each.
#pragma once

#include "server/net/gateway.h"

buffer report_worlds(const host *site);
buffer report_demos(void);

// In Prometheus's text format.
buffer report_metrics(const gateway *gate);
