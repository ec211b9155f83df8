// The owner's side of relays. Each relay's connections are clients of the owner's room, and its viewers' wishes go into
// that room's batches. Loop thread only.
#pragma once

#include "server/cluster/bus.h"
#include "server/cluster/world_log.h"
#include "server/rooms/host.h"

typedef struct Link Link;

// The links of one owned room. Start with all but the last three members set.
typedef struct {
    Bus *bus;
    Host *host;
    Room *room;
    const WorldLog *log;
    void (*changed)(void *context); // the host's worlds may have come or gone; called before a reply tells of that
    void *context;

    ARRAY(Link *) all;
    uint32_t last_slot;
    bool is_draining; // it takes no more requests
} LinkSet;

// For a message from a relay. `links` is NULL if this server does not own the world.
void links_receive(LinkSet *links, Bus *bus, ServerId sender, const Value *message);

// Adds the relays' wishes before a work item, and sends them their packets after it.
double links_order(LinkSet *links, OutputBatch *batch, double welcome_at, double now);
void links_deliver(LinkSet *links, const OutputBatch *batch);

// Whether every request that was taken is answered.
bool links_are_idle(const LinkSet *links);

// Ends the links of one server, or with 0 all.
void links_end(LinkSet *links, ServerId server);
