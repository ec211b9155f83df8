// A viewer's WebSocket (RFC 6455): the opening handshake, the frames that come in, and the closing handshake.
// wslay parses the frames. Those that go out are framed once for all viewers, in replication/packet.c.
#pragma once

#include "server/net/connection.h"

// The one subprotocol that the server selects, if it is offered.
#define WEBSOCKET_PROTOCOL "carom"

typedef struct WebSocket WebSocket;

bool websocket_is_requested(HttpRequest *request);

// Makes the connection a stream of its exchange's room, or responds with 426, or fails. A browser cannot see why an
// upgrade failed, so a plain request gets the refusal that an upgrade would.
bool websocket_upgrade(Connection *connection, carom_error *error);

// What happens on the transport. `websocket_receive` returns how many bytes it took.
size_t websocket_receive(WebSocket *websocket, const uint8_t *bytes, size_t size);
void websocket_drained(WebSocket *websocket);
void websocket_destroy(WebSocket *websocket);
