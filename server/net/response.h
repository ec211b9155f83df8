// Writes the response to an HTTP request, as fast as the client reads it.
#pragma once

#include "server/net/connection.h"

typedef struct {
    int status;
    const char *type;    // NULL for no body
    const char *headers; // more lines, each with its CRLF; may be NULL
    const void *body;    // a constant, unless `owned` holds it
    size_t size;
    Buffer owned;
} Response;

// Each takes its buffer over.
void respond(Connection *connection, Response reply);
void respond_json(Connection *connection, int status, const char *headers, Buffer json);

// A status of 0 is the problem's own.
void respond_error(Connection *connection, const carom_error *error, int status, const char *headers);

// Tells a client that has asked to go on and send its body.
void respond_continue(const Connection *connection);

// Has `response_write` called once the socket takes more.
void response_resume(Connection *connection);

// Returns false once the connection is to be closed.
bool response_write(Connection *connection);

void response_free(Connection *connection);
