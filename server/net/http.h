// Drives a connection: reads one request after another, has each answered, and hands over to a WebSocket.
#pragma once

#include "server/net/connection.h"

// Takes the socket over. The connection frees itself once that has closed. `tls` is NULL for plain HTTP.
void http_serve(Endpoint *endpoint, int socket, Address peer, SSL_CTX *tls);
