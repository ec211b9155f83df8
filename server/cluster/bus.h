// The servers of a cluster, and ordered messages between them over NATS. A message may be lost, but its receiver then
// learns of that. Loop thread only.
//
// Each server sends a beat to all, and hears its own too. Time is counted in those echoes, so a server that is cut off
// or paused never takes the others for dead.
#pragma once

#include <uv.h>

#include "protocol/encoding/writer.h"
#include "server/cluster/nats.h"

typedef uint64_t ServerId; // random for each process; never 0, and below 2^63

enum { BEATS_PER_SECOND = 4 };

typedef struct {
    ServerId id;
    bool is_alive, is_draining;
    uint32_t load;     // the worlds that it owns
    uint64_t heard_at; // in echoes
    uint64_t sent, received;
    Buffer partial; // the chunks of a message so far
} Peer;

typedef struct {
    void (*message)(void *context, ServerId sender, const Value *message);
    void (*joined)(void *context, ServerId peer);
    void (*broken)(void *context, ServerId peer); // messages from it were lost, or it has died
    void (*beat)(void *context);
} BusHandlers;

typedef struct {
    bool is_beat;
    Buffer bytes;
} Arrival;

typedef ARRAY(Arrival) ArrivalList;

typedef struct {
    const Nats *nats;
    const BusHandlers *handlers;
    void *context;
    ARRAY(Peer) peers; // the first is this server
    uint64_t echoes;
    double echoed_at;

    natsSubscription *subscriptions[2];
    uv_timer_t timer;
    uv_async_t async;
    uv_mutex_t lock; // guards the next two
    ArrivalList arrivals;
    bool is_closed;
} Bus;

// The bus may not move afterwards.
void bus_open(Bus *bus, uv_loop_t *loop, const Nats *nats, const BusHandlers *handlers, void *context);
void bus_close(Bus *bus);

// Call it once the loop has ended, and NATS is closed.
void bus_free(Bus *bus);

static inline Peer *bus_self(const Bus *bus)
{
    return &bus->peers.items[0];
}

bool bus_is_alive(const Bus *bus, ServerId server);

// Whether its own beats have stopped coming back.
bool bus_is_cut_off(const Bus *bus);

// Tells the others of its load and whether it is draining now, and not at the next beat.
void bus_beat(const Bus *bus);

// Each frees the writer's bytes. A message to this server itself does not leave it.
void bus_send(Bus *bus, ServerId receiver, Writer *message);
void bus_send_to_all(Bus *bus, Writer *message);
