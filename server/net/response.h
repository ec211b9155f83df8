// Writes the response to an HTTP request, as fast as the client reads it.
#pragma once

#include "server/net/connection.h"

typedef struct {
    int status;
    const char *type;    // NULL for no body
    const char *headers; // more lines, each with its CRLF; may be NULL
    const void *body;    // a constant, unless `owned` holds it
    size_t size;
    buffer owned;
} response;

// Each takes its buffer over.
void respond(connection *link, response reply);
void respond_json(connection *link, int status, const char *headers, buffer json);

// A status of 0 is the problem's own.
void respond_refusal(connection *link, const problem *why, int status, const char *headers);

// Tells a client that has asked to go on and send its body.
void respond_continue(const connection *link);

// Has `response_write` called once the socket takes more.
void response_resume(connection *link);

// Returns false once the connection is to be closed.
bool response_write(connection *link);

void response_free(connection *link);
