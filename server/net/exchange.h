// The plumbing of one HTTP request and its response. Each connection carries only one: libwebsockets 4.1 cannot be
// trusted with a second, as it takes the head of a pipelined request for that request's body.
#pragma once

#include "server/net/connection.h"

enum { FIELD_SIZE = 1024 };

// Each copies a header or a query argument, and returns NULL if there is none. A header is made safe to quote: one that
// is too long, and each byte that is not printable ASCII, reads as "?".
const char *exchange_header(const connection *link, enum lws_token_indexes name, char text[FIELD_SIZE]);
const char *exchange_argument(const connection *link, const char *name, char text[FIELD_SIZE]);

// Notes whether the request has a body. Returns false if that cannot be read, or is over the limit.
bool exchange_expect_body(connection *link, bool takes_body, problem *why);

// Joins the room, and begins a request of it that is submitted once the body has come. Its reply is the response.
request *exchange_begin(connection *link, request_kind kind);
void exchange_ask(connection *link);

typedef struct {
    int status;
    const char *type;    // NULL for no body
    const char *headers; // more lines, each with its CRLF; may be NULL
    const void *body;    // a constant, unless `owned` holds it
    size_t size;
    buffer owned;
} response;

void exchange_respond(connection *link, response reply);

void exchange_respond_json(connection *link, buffer json);

// A status of 0 is the problem's own.
void exchange_refuse(connection *link, const problem *why, int status, const char *headers);

// What happens on the socket. Those with a result return false once the connection is to be closed.
void exchange_receive(connection *link, const void *bytes, size_t size);
void exchange_received(connection *link);
bool exchange_write(connection *link);
bool exchange_watch(connection *link);
void exchange_closed(connection *link);
