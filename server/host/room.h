// A hosted world as the loop sees it: its clock, its clients and its viewers. The room decides what the next turn is,
// sends it to a worker, and hands out what comes back.
#pragma once

#include "server/host/host.h"
#include "server/host/tick_clock.h"

typedef struct {
    uint64_t ticks, bytes, frames, skipped_frames;
    double step_seconds;
} room_counters;

struct room {
    host *site;
    char name[MOST_NAME_LENGTH + 1];
    bool built_in;     // runs only while it has clients
    double runs_until; // or until then

    stage world; // the worker's while `in_turn`
    turn work;   // likewise
    task job;
    bool in_turn;

    // The world as of the last turn.
    bool loaded, unopened, asleep, overloaded;
    uint64_t generation, budget;
    simulation_status status;
    buffer data; // the scene's, in MessagePack

    uv_timer_t timer;
    tick_clock timing;
    double publish_at;  // viewers need a turn by then
    double requests_at; // requests get no turn before then

    size_t client_count, preparing;
    LIST(struct client *) waiting; // those with requests, in the order in which they get the world's time
    request_queue replies;         // that wait for the store
    LIST(struct viewer *) viewers;
    double flushed_at, flush_seconds; // of the last writing to them all
    room_counters counters;
};

room *room_create(host *site, const char *name);

// Gives a new room its world, or the scene to load it from when it is first used.
void room_open(room *place, history *past);
void room_open_lazily(room *place, const uint8_t *scene, size_t size);

// Keeps a built-in world running for a while, as what comes over HTTP is likely to be followed by more.
void room_linger(room *place);

bool room_has_world(const room *place);

// A sleeping world takes its ticks in bunches; this counts those that are owed.
uint64_t room_tick(const room *place);

// Has the room look for work, once the caller has returned to the loop.
void room_wake(room *place);

// Sends the replies that need not wait for the store.
void room_send_replies(room *place);
