// What each HTTP request means.
#pragma once

#include "server/net/connection.h"

// Responds, or sees to it that something will.
void routes_serve(connection *link);

// Returns whether the request may become a WebSocket. If not, the refusal has been sent.
bool routes_upgrade(connection *link);
