// Checks who sent a request, and passes it to its route.
#pragma once

#include "server/net/connection.h"

// Call it once the request's head has come. It responds, upgrades the connection, or begins to ask a world.
void admit_request(Connection *connection);
