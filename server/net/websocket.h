// Joins a connection that has been upgraded to its viewer.
#pragma once

#include "server/net/connection.h"

// Reads the query of a request for a stream, and checks the limits on streams.
bool websocket_admit(Connection *connection, carom_error *error);

// What happens on the socket.
void websocket_open(Connection *connection);
void websocket_receive(Connection *connection, const void *bytes, size_t size);
void websocket_pong(Connection *connection);
void websocket_write(Connection *connection);
void websocket_closed(Connection *connection);
