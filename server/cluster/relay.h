// In a cluster, each room that clients reach is a relay. It passes their requests and its viewers' wishes to the
// world's owner, which may be this same server, and fans out the packets that come back. Loop thread only.
#pragma once

#include "server/cluster/directory.h"
#include "server/rooms/room.h"

// What all the relays of a server share.
typedef struct {
    Bus *bus;
    const Directory *directory;
    uint64_t last_link;
} RelayContext;

// Makes a new room a relay, which lasts as long as it does.
void relay_start(Room *room, RelayContext *context);

// For a message from an owner.
void relay_receive(Room *room, ServerId sender, const Value *message);

// Call it when messages from a server may have been lost.
void relay_break(Room *room, ServerId server);
