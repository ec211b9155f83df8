// The server's side of the network: it listens, and accepts connections within the limits.
#pragma once

#include "server/net/endpoint.h"
#include "server/net/listener.h"
#include "server/net/tls.h"

enum { URL_SIZE = 320 }; // holds the longest DNS name

typedef struct {
    Endpoint endpoint;
    char url[URL_SIZE];       // with the host as it was given
    char local_url[URL_SIZE]; // one that a browser on this machine can open

    Listener listener;
    SSL_CTX *tls; // NULL without a certificate
    uv_poll_t arrivals;
    uv_timer_t timer;
    bool is_open;
} Gateway;

// `gateway` starts zeroed. It needs `gateway_close` and `gateway_free` even if this fails.
bool gateway_open(Gateway *gateway, Host *host, const ServeOptions *options, carom_error *error);

// Reads the certificate and its key, for the connections to come. On failure the ones from before stay in use.
bool gateway_load_certificate(Gateway *gateway, carom_error *error);

// Stops listening, sends each viewer a Close frame, and soon closes every connection.
void gateway_close(Gateway *gateway);

// Call it once the loop has ended.
void gateway_free(Gateway *gateway);
