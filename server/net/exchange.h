// One HTTP request, from its body to its answer. Each connection carries only one: libwebsockets 4.1 cannot be
// trusted with a second, as it takes the head of a pipelined request for that request's body.
#pragma once

#include "server/net/connection.h"

// Notes whether the request has a body. Returns false if that cannot be read, or is over the limit.
bool exchange_expect_body(Connection *connection, bool takes_body, carom_error *error);

// Joins the room, and begins a request of it that is submitted once the body has come. Its reply is the response.
Request *exchange_begin(Connection *connection, RequestKind kind);
void exchange_ask(Connection *connection);

// What happens on the socket. `exchange_watch` returns false once the connection is to be closed.
void exchange_receive(Connection *connection, const void *bytes, size_t size);
void exchange_received(Connection *connection);
bool exchange_watch(Connection *connection);
void exchange_closed(Connection *connection);
