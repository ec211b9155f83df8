// A hosted world as the loop sees it: its clock, its clients and its viewers. The room decides what the next turn is,
// sends it to a worker, and hands out what comes back.
#pragma once

#include "server/rooms/host.h"
#include "server/rooms/tick_clock.h"
#include "server/rooms/time_share.h"

typedef struct {
    uint64_t ticks, bytes, frames, skipped_frames;
    double step_seconds;
} RoomCounters;

struct Room {
    Host *host;
    char name[MOST_NAME_LENGTH + 1];
    bool built_in;     // runs only while it has clients
    double runs_until; // or until then

    WorldRunner world; // the worker's while `in_turn`
    WorkItem work;     // likewise
    Task job;
    bool working;

    // The world as of the last turn.
    bool loaded, unopened, asleep, overloaded;
    uint64_t generation, budget;
    SimulationStatus status;
    carom_error open_error;
    Buffer data; // the scene's, in MessagePack

    uv_timer_t timer;
    TickClock tick_clock;
    double publish_at; // viewers need a turn by then
    TimeShare request_share, welcome_share;

    size_t client_count, preparing;
    ARRAY(struct Client *) waiting; // those with requests, in the order in which they get the world's time
    RequestQueue replies;           // that wait for the store
    ARRAY(struct Viewer *) viewers;
    double flushed_at, flush_seconds; // of the last writing to them all
    RoomCounters counters;
};

Room *room_create(Host *host, const char *name);

// Gives a new room its world, or the scene to load it from when it is first used.
void room_open(Room *room, History *history);
void room_open_lazily(Room *room, const uint8_t *scene, size_t size);

// Gives a new room a stored world that cannot be opened. The room keeps the name, and refuses all but a deletion.
void room_open_failed(Room *room, const carom_error *error);

// Keeps a built-in world running for a while, as what comes over HTTP is likely to be followed by more.
void room_linger(Room *room);

bool room_has_world(const Room *room);

// A sleeping world takes its ticks in bunches; this counts those that are owed.
uint64_t room_tick(const Room *room);

// Has the room look for work, once the caller has returned to the loop.
void room_wake(Room *room);

// Sends the replies that need not wait for the store.
void room_send_replies(Room *room);

// Call it after each commit of the store, or failure to commit.
void room_follow_store(Room *room);
