// Joins a connection that has been upgraded to its viewer.
#pragma once

#include "server/net/connection.h"

// Reads the query of a request for a stream, and checks the limits on streams.
bool websocket_admit(connection *link, problem *why);

// What happens on the socket.
void websocket_open(connection *link);
void websocket_receive(connection *link, const void *bytes, size_t size);
void websocket_pong(connection *link);
void websocket_write(connection *link);
void websocket_closed(connection *link);
