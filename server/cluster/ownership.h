// The worlds that this server owns: taking them over, announcing them, and letting them go. Loop thread only.
#pragma once

#include "server/cluster/directory.h"
#include "server/cluster/links.h"

typedef struct OwnedWorld OwnedWorld;

// Start with the first three members set, and the rest zeroed.
typedef struct {
    const Nats *nats;
    Bus *bus;
    Directory *directory;

    Host host;
    ARRAY(OwnedWorld *) worlds; // also those that are being claimed, or closed
    OwnedWorld *arriving;       // for the room that is being added
    uint64_t beats;
    void (*drained)(void *context); // set once it is draining
    void *context;
} Ownership;

// Its host then needs `host_stop`, even on failure.
bool ownership_start(Ownership *ownership, uv_loop_t *loop, const ServeOptions *options, const char *simd,
                     carom_error *error);

// Call it at each beat, and when the directory has changed.
void ownership_beat(Ownership *ownership);
void ownership_claim_orphans(Ownership *ownership);

// Tells all servers of every world, or only of those that have come or gone.
void ownership_announce(Ownership *ownership, bool everything);

// For a message from a relay.
void ownership_receive(Ownership *ownership, ServerId sender, const Value *message);
void ownership_break(Ownership *ownership, ServerId server);

// For another server's word that it has a world.
void ownership_yield(Ownership *ownership, const char *name, uint64_t epoch);

// Hands every world over, and then calls `drained`.
void ownership_drain(Ownership *ownership, void (*drained)(void *context), void *context);

// Whether any world's changes cannot be stored just now.
bool ownership_is_failing(const Ownership *ownership);
