// A hosted world as the loop thread sees it: its clock, its clients and its viewers. The room decides what the next
// work item is, gives it to a worker, and hands out what comes back.
#pragma once

#include "server/rooms/fanout.h"
#include "server/rooms/tick_clock.h"
#include "server/rooms/time_share.h"

enum { MAX_WORLD_NAME_LENGTH = 64 };

bool is_world_name(const char *name);

typedef struct Room Room;

// Called when a room has neither a world nor clients any more. The room frees itself soon after.
typedef void RoomClosedFunction(void *context, const Room *room);

struct Room {
    Services *services;
    char name[MAX_WORLD_NAME_LENGTH + 1];
    RoomClosedFunction *closed;
    void *context;

    bool is_demo;        // a demo runs only while it has clients,
    double linger_until; // or until this time

    // A worker owns these two while `working` is set.
    WorldRunner runner;
    WorkItem work;
    Task task;
    bool working;

    // A copy of the runner's state after the last work item, which the loop thread may read at any time.
    bool loaded;
    bool awaits_loading; // it has a demo's scene, which its first work item loads
    bool asleep;
    uint64_t generation, budget;
    SimulationStatus status;
    carom_error open_error;
    Buffer data; // the scene's, in MessagePack

    Alarm alarm;
    TickClock tick_clock;
    bool overloaded;
    double publish_at; // viewers need a work item by then
    TimeShare request_share, welcome_share;

    ClientGroup clients;
    ViewerGroup viewers;
    double flushed_at, flush_seconds; // when the last flush of all viewers ended, and how long it took

    uint64_t total_ticks; // stepped by the clock
    double total_step_seconds;
};

// The room closes unless it gets a world or a client before the caller returns to the loop.
Room *room_create(Services *services, const char *name, RoomClosedFunction *closed, void *context);

// Gives a new room its world, or the scene to load it from when it is first used.
void room_open(Room *room, History *history);
void room_open_lazily(Room *room, const uint8_t *scene, size_t size);

// Gives a new room a stored world that cannot be opened. The room keeps the name, and refuses all but a deletion.
void room_open_failed(Room *room, const carom_error *error);

// Keeps a demo running for a while, since one request over HTTP is likely to be followed by more.
void room_linger(Room *room);

bool room_has_world(const Room *room);

// The present tick. For a sleeping world, which takes its ticks in bunches, it includes those that are owed.
uint64_t room_tick(const Room *room);

// Makes the room look for work, once the caller has returned to the loop.
void room_wake(Room *room);

// Call it after each commit of the store, or failure to commit.
void room_follow_store(Room *room);
