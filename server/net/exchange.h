// Passes an HTTP request to a world, as a client that leaves once it has its reply.
#pragma once

#include "server/net/connection.h"

// Joins the exchange's room and begins a request there, whose reply becomes the response.
Request *exchange_begin(Connection *connection, RequestKind kind);

// Takes a piece of the body. It is discarded unless it is for a world, or is a form.
void exchange_receive(Connection *connection, const uint8_t *bytes, size_t size);

// Call it once the whole body has come.
void exchange_submit(Connection *connection);

// Leaves the room, if it has joined one.
void exchange_leave(Connection *connection);
