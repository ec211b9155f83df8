// One accepted socket: first an HTTP exchange, and after an upgrade a viewer's stream.
#pragma once

#include <libwebsockets.h>

#include "server/net/gateway.h"
#include "server/rooms/viewer.h"

// The most bytes in one write.
enum { SOCKET_WRITE_SIZE = 65536 };

typedef struct {
    Gateway *gateway;
    struct lws *socket;
    int descriptor;
    bool encrypted;
    Address peer, origin; // of the socket, and of the client behind any trusted proxy
    Role granted;
    bool has_token;
    Room *room; // valid only while its request is being routed, or while it has a client there

    Client *client; // while its request is under way
    char *cors;     // the origin to name in the response, or NULL
    bool head_only; // the response is to have no body
    bool reading;   // more of the request's body is to come
    bool responding;
    Buffer head;  // of the response
    Buffer owned; // the body, if it is not a constant
    const uint8_t *body;
    size_t body_left;

    StreamQuery query;
    Viewer *viewer;
    uint16_t close_code; // once it is to be closed
    const char *close_reason;
} Connection;

// Takes the socket over. The connection frees itself once that has closed.
void connection_open(Gateway *gateway, int accepted, Address peer);

// The library's callback. A result other than 0 closes the connection.
int connection_on_event(struct lws *socket, enum lws_callback_reasons event, void *user, void *bytes, size_t size);
