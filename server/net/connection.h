// One accepted socket: first an HTTP exchange, and after an upgrade a viewer's stream.
#pragma once

#include <libwebsockets.h>

#include "server/host/viewer.h"
#include "server/net/gateway.h"

// The most bytes in one write.
enum { SOCKET_WRITE_SIZE = 65536 };

typedef struct {
    gateway *gate;
    struct lws *socket;
    int descriptor;
    bool encrypted;
    address peer, origin; // of the socket, and of the client behind any trusted proxy
    role granted;
    bool has_token;
    room *place; // valid only while its request is being routed, or while it has a client there

    client *asker;  // while its request is under way
    char *cors;     // the origin to name in the response, or NULL
    bool head_only; // the response is to have no body
    bool reading;   // more of the request's body is to come
    bool responding;
    buffer head;  // of the response
    buffer owned; // the body, if it is not a constant
    const uint8_t *body;
    size_t body_left;

    stream_query query;
    viewer *watcher;
    uint16_t close_code; // once it is to be closed
    const char *close_reason;
} connection;

// Takes the socket over. The connection frees itself once that has closed.
void connection_open(gateway *gate, int accepted, address peer);

// The library's callback. A result other than 0 closes the connection.
int connection_on_event(struct lws *socket, enum lws_callback_reasons event, void *user, void *bytes, size_t size);
