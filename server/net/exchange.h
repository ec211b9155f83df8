// One HTTP request, from its body to its answer. Each connection carries only one: libwebsockets 4.1 cannot be
// trusted with a second, as it takes the head of a pipelined request for that request's body.
#pragma once

#include "server/net/connection.h"

// Notes whether the request has a body. Returns false if that cannot be read, or is over the limit.
bool exchange_expect_body(connection *link, bool takes_body, problem *why);

// Joins the room, and begins a request of it that is submitted once the body has come. Its reply is the response.
request *exchange_begin(connection *link, request_kind kind);
void exchange_ask(connection *link);

// What happens on the socket. `exchange_watch` returns false once the connection is to be closed.
void exchange_receive(connection *link, const void *bytes, size_t size);
void exchange_received(connection *link);
bool exchange_watch(connection *link);
void exchange_closed(connection *link);
