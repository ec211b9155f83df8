// What all of a server's connections share.
#pragma once

#include "server/cluster/cluster.h"
#include "server/net/addresses.h"
#include "server/net/guard.h"
#include "server/rooms/host.h"

// Sockets beyond the limits on streams: for HTTP, and to tell further viewers why they are refused.
enum { SPARE_SOCKETS = 256, SPARE_SOCKETS_OF_ADDRESS = SPARE_SOCKETS / 2 };

typedef struct {
    Host *host;
    const Cluster *cluster; // NULL if the server stands alone
    const ServeOptions *options;
    Guard guard;
    AddressBook addresses;
    ARRAY(struct Connection *) connections;
    size_t streams; // connections that have a viewer
    size_t max_connections, max_streams;
} Endpoint;
