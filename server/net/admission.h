// Checks who sent a request, and passes it to its route.
#pragma once

#include "server/net/connection.h"

// Responds, or sees to it that something will.
void admit_request(Connection *connection);

// Returns whether the request may become a WebSocket. If not, the refusal has been sent.
bool admit_upgrade(Connection *connection);
