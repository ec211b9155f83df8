// One stream of a world: its messages in, and its packets out.
#pragma once

#include "server/base/clock.h"
#include "server/host/client.h"
#include "server/host/gauge.h"
#include "server/host/limits.h"
#include "server/host/outbox.h"

enum { CLOSE_GOING_AWAY = 1001, CLOSE_POLICY = 1008, CLOSE_WORLD_ENDED = 4404 };

typedef struct {
    stream_format format;
    bool velocities;
    double rate; // the most frames a second; may be infinite
} stream_query;

typedef enum {
    FOLLOWING,
    DRAINING, // behind, and reading what is on the way
    WAITING,  // for a key frame
    CLOSING,
} viewer_state;

typedef struct viewer {
    room *place;
    size_t index; // in the room's list
    client *asker;
    stream_query query;
    viewer_link link;
    outbox box;
    gauge flow;
    allowance operations;
    viewer_state state;
    bool greeted, needs_hello, deaf;
    unsigned channel; // its index
    size_t key_size;  // of the last key frame
} viewer;

viewer *viewer_create(room *place, role granted, const stream_query *query, viewer_link link);
void viewer_destroy(viewer *watcher);

// What happens on its connection.
void viewer_receive(viewer *watcher, const void *bytes, size_t size, encoding format, bool last_piece);
void viewer_pong(viewer *watcher);
void viewer_unblock(viewer *watcher);

// The fastest channel within what it asked for and what its link carries.
unsigned viewer_best_channel(const viewer *watcher);

// Moves it to that channel, and has the room make it a key frame.
void viewer_await_key(viewer *watcher);

// Writes what its socket takes, and drops it if it has long read nothing.
void viewer_flush(viewer *watcher, double now);

void viewer_close(viewer *watcher, uint16_t code, const char *reason);
