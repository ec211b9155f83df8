// The listening socket.
#pragma once

#include <sys/socket.h>

#include "server/base/options.h"

typedef struct {
    int socket;
    unsigned port;
    bool loopback;   // only this machine can connect
    bool everywhere; // it is bound to 0.0.0.0 or ::
} Listener;

bool listener_open(Listener *listener, const char *host, unsigned port, carom_error *error);

// Returns a socket set up for streaming, or -1 with `errno` set.
int listener_accept(const Listener *listener, struct sockaddr_storage *peer);

// Raises the limit on open files to `wanted` if it can, and returns how many of them the process may have.
size_t reserve_open_files(size_t wanted);
