// A hosted world as the loop thread sees it: its clock, its clients and its viewers. The room decides what the next
// work item is, gives it to a worker, and hands out what comes back.
#pragma once

#include "server/rooms/fanout.h"
#include "server/rooms/seating.h"
#include "server/rooms/tick_clock.h"
#include "server/rooms/time_share.h"

typedef struct Room Room;

// Called when a room has neither a world nor clients any more. The room frees itself soon after.
typedef void RoomClosedFunction(void *context, const Room *room);

// In a cluster, a room that clients reach holds no world. This does what is to be done, whenever its alarm rings.
typedef struct {
    void (*schedule)(void *context);
    void *context;
} RoomRelay;

// In a cluster, a room that holds a world has its viewers in relays. The first two are as in fanout.h.
typedef struct {
    double (*order)(void *context, OutputBatch *batch, double welcome_at, double now);
    void (*deliver)(void *context, const OutputBatch *batch);
    void (*replied)(void *context);
    void *context;
} RoomAudience;

struct Room {
    Services *services;
    char name[MAX_WORLD_NAME_LENGTH + 1];
    RoomClosedFunction *closed;
    void *context;

    RoomRelay relay;
    RoomAudience audience;
    size_t relayed_viewers;
    bool is_leaving; // it closes once its clients have gone, as at a stop

    bool is_demo;        // a demo, like a game that has rooms, runs only while it has clients,
    double linger_until; // or until this time

    // A worker owns these two while `working` is set.
    WorldRunner runner;
    WorkItem work;
    Task task;
    bool working;

    // A copy of the runner's state after the last work item, which the loop thread may read at any time.
    bool loaded;
    bool awaits_loading; // it has a demo's or a match's scene, which its first work item loads
    bool asleep;
    uint64_t generation, budget;
    SimulationStatus status;
    carom_error open_error;
    Buffer data;                    // the scene's, in MessagePack
    PlayerSettings player_settings; // without its teams
    Blueprint *blueprint;           // of a game that has rooms, for its matches; otherwise NULL
    Seating *seating;               // of a match; otherwise NULL

    Alarm alarm;
    TickClock tick_clock;
    bool overloaded;
    double publish_at; // viewers need a work item by then
    TimeShare request_share, welcome_share;

    ClientGroup clients;
    ViewerGroup viewers;
    double flushed_at, flush_seconds; // when the last flush of all viewers ended, and how long it took

    uint64_t total_ticks; // stepped by the clock
    double total_step_seconds, total_step_processor_seconds;
};

// The room closes unless it gets a world or a client before the caller returns to the loop.
Room *room_create(Services *services, const char *name, RoomClosedFunction *closed, void *context);

// Gives a new room its world, or the scene to load it from when it is first used.
void room_open(Room *room, History *history);
void room_open_lazily(Room *room, const uint8_t *scene, size_t size);

// Makes a new room a match of the game, which is loaded when it is first used.
void room_open_match(Room *room, const Room *game);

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

// For a relay that has no clients left.
void room_close(Room *room);

// Its entry in `GET /worlds`.
void room_write_listing(const Room *room, Writer *writer);
