// One stream of a world: its messages in, and its packets out.
#pragma once

#include "server/base/clock.h"
#include "server/replication/congestion.h"
#include "server/replication/outbox.h"
#include "server/rooms/client.h"

enum { CLOSE_GOING_AWAY = 1001, CLOSE_POLICY = 1008, CLOSE_WORLD_ENDED = 4404 };

typedef struct {
    StreamFormat format;
    bool velocities;
    double rate; // the most frames a second; may be infinite
} StreamQuery;

typedef enum {
    FOLLOWING,
    DRAINING, // behind, and reading what is on the way
    WAITING,  // for a key frame
    CLOSING,
} ViewerState;

typedef struct Viewer {
    Room *room;
    size_t index; // in the room's list
    Client *client;
    StreamQuery query;
    ViewerLink link;
    Outbox outbox;
    CongestionEstimator congestion;
    size_t unsent_hello_size, unsent_reply_size; // as the usage table was last told
    ViewerState state;
    bool greeted, needs_hello, deaf;
    unsigned channel; // its index
    size_t key_size;  // of the last key frame
} Viewer;

Viewer *viewer_create(Room *room, Role role, uint64_t address, const StreamQuery *query, ViewerLink link);
void viewer_destroy(Viewer *viewer);

// What happens on its connection.
void viewer_receive(Viewer *viewer, const void *bytes, size_t size, Encoding encoding, bool last_piece);
void viewer_pong(Viewer *viewer);
void viewer_unblock(Viewer *viewer);

// The fastest channel within what it asked for and what its link carries.
unsigned viewer_best_channel(const Viewer *viewer);

// Moves it to that channel, and has the room make it a key frame.
void viewer_await_key(Viewer *viewer);

// Writes what its socket takes, and drops it if it has long read nothing.
void viewer_flush(Viewer *viewer, double now);

void viewer_close(Viewer *viewer, uint16_t code, const char *reason);
