// The state of one accepted socket: a series of HTTP exchanges, and after an upgrade a viewer's stream.
#pragma once

#include "server/net/endpoint.h"
#include "server/net/http_request.h"
#include "server/net/transport.h"
#include "server/rooms/room.h"

typedef enum { RESPONSE_AWAITED, RESPONSE_SENDING, RESPONSE_SENT } ResponseProgress;

// What belongs to one request and its response. It is zeroed for the next.
typedef struct {
    Address origin; // of the client, behind any trusted proxy
    Role role;
    bool has_token;
    Credentials credentials;
    const char *allowed_origin; // to name in the response, or NULL
    Room *room;                 // valid only while the request is being routed, or while it has a client there
    Client *client;
    const struct Route *form_route; // if set, the server itself takes the body, for the world `form_world`
    const char *form_world;
    Buffer form;
    uint64_t received; // bytes of the request's body

    ResponseProgress response;
    bool is_last; // the connection closes after the response
    Buffer owned; // the response's body, unless that is a constant
    const uint8_t *unsent;
    size_t unsent_size;
} Exchange;

typedef struct Connection {
    Transport transport;
    Endpoint *endpoint;
    size_t index; // in the endpoint's list
    Address peer;
    HttpRequest request;
    Exchange exchange;
    struct WebSocket *websocket; // NULL before an upgrade
} Connection;
