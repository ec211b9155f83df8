// Writes the response to an HTTP request, as fast as the client reads it.
#pragma once

#include "server/net/connection.h"

// The header of a response that holds a secret.
#define NO_STORE "Cache-Control: no-store\r\n"

typedef struct {
    int status;
    const char *type;    // NULL for no body
    const char *headers; // more lines, each with its CRLF; may be NULL
    const void *body;    // a constant, unless `owned` holds it
    size_t size;
    Buffer owned;
} Response;

// Each takes its buffer over.
void respond(Connection *connection, Response response);
void respond_json(Connection *connection, int status, const char *headers, Buffer json);

// A status of 0 stands for that of the error's code.
void respond_error(Connection *connection, const carom_error *error, int status, const char *headers);

// Tells a client that waits for permission to send its body.
void respond_continue(Connection *connection);

// Writes the next piece of the body, or marks the response as sent. Call it each time the transport has drained.
void response_resume(Connection *connection);

void response_free(Connection *connection);
