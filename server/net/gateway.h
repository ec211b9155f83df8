// Accepts connections, and hands them to libwebsockets.
#pragma once

#include "server/host/host.h"
#include "server/net/addresses.h"
#include "server/net/guard.h"
#include "server/net/hangups.h"
#include "server/net/listener.h"

typedef struct {
    host *site;
    guard guard;
    char url[320];
    address_book addresses;
    size_t sockets, most_sockets;
    size_t streams, most_streams;

    listener entrance;
    uv_poll_t arrivals;
    hangup_watch hangups;
    uv_timer_t timer;
    bool is_open;
    struct lws_context *context;
    struct lws_vhost *vhost;
} gateway;

// `gate` starts zeroed. It needs the other two calls even if this one fails.
bool gateway_open(gateway *gate, host *site, problem *why);

// Says goodbye to the viewers, and soon closes every connection.
void gateway_close(gateway *gate);

// Once the loop has ended.
void gateway_free(gateway *gate);
