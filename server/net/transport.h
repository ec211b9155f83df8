// A byte stream on one accepted socket, with or without TLS. A write goes straight to the kernel, and only what the
// kernel does not take is copied. The handlers are called from the loop, never from within a function of this file.
#pragma once

#include <openssl/ssl.h>
#include <uv.h>

#include "protocol/base/buffer.h"

typedef struct {
    // Returns how many bytes it took. The rest is offered again, once the transport is not paused.
    size_t (*receive)(void *context, const uint8_t *bytes, size_t size);
    void (*drained)(void *context); // see `transport_await_drain`
    void (*hung_up)(void *context); // `peer_hung_up` or `peer_ended` has just been set
    void (*expired)(void *context); // see `transport_set_timeout`
    void (*closed)(void *context);  // the last call: the transport's memory may be freed
} TransportHandlers;

typedef enum {
    TRANSPORT_OPEN,
    TRANSPORT_FINISHING, // sending the last bytes
    TRANSPORT_LINGERING, // all is sent, and it waits for the peer to close
    TRANSPORT_CLOSED,
} TransportState;

typedef struct {
    // A write to one of many viewers reads only these, so they share a cache line.
    int socket;
    TransportState state;
    bool broken; // a write has failed; what the peer sent before that is still delivered
    SSL *tls;
    Buffer unsent;

    Buffer unread; // received, but not yet taken
    bool paused, awaiting_drain;
    bool peer_hung_up; // it will send no more
    bool peer_ended;   // and all that it sent has been taken
    const TransportHandlers *handlers;
    void *context;
    int polled_events, open_handles;
    uv_poll_t poll;
    uv_idle_t idle; // runs the work that no socket event will bring
    uv_timer_t timer;
} Transport;

// Takes a non-blocking socket over. `tls` is NULL for plain TCP.
void transport_open(Transport *transport, uv_loop_t *loop, int socket, SSL_CTX *tls, const TransportHandlers *handlers,
                    void *context);

// Takes all the bytes. Returns false if the caller should write no more until `drained` is called.
bool transport_write(Transport *transport, const void *bytes, size_t size);

// Has `drained` called once the kernel has taken all that was written.
void transport_await_drain(Transport *transport);

void transport_set_paused(Transport *transport, bool paused);

// Has `expired` called after that many seconds, in place of any earlier timeout. 0 cancels it.
void transport_set_timeout(Transport *transport, double seconds);

// Sends what is left, and discards input until the peer closes or the time is up. Closing a socket on which input still
// arrives would reset it, and the peer could lose the last response (RFC 9112, section 9.6). Only `closed` follows.
void transport_finish(Transport *transport, double seconds);

// Closes at once. Only `closed` follows.
void transport_close(Transport *transport);
