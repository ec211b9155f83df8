// Accepts connections, and hands them to libwebsockets.
#pragma once

#include "server/net/addresses.h"
#include "server/net/guard.h"
#include "server/net/hangups.h"
#include "server/net/listener.h"
#include "server/rooms/host.h"

enum { URL_SIZE = 320 }; // holds the longest DNS name

typedef struct {
    Host *host;
    Guard guard;
    char url[URL_SIZE];       // with the host as it was given
    char local_url[URL_SIZE]; // one that a browser on this machine can open
    AddressBook addresses;
    size_t sockets, most_sockets;
    size_t streams, most_streams;

    Listener listener;
    uv_poll_t arrivals;
    HangupWatch hangups;
    uv_timer_t timer;
    bool is_open;
    struct lws_context *context;
    struct lws_vhost *vhost;
} Gateway;

// `gateway` starts zeroed. It needs the other two calls even if this one fails.
bool gateway_open(Gateway *gateway, Host *host, carom_error *error);

// Says goodbye to the viewers, and soon closes every connection.
void gateway_close(Gateway *gateway);

// Once the loop has ended.
void gateway_free(Gateway *gateway);
