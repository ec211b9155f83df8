// All the rooms of a server, by name, and the start and stop of what they share. Loop thread only.
#pragma once

#include "server/rooms/room.h"

// For a cluster. Each may be NULL.
typedef struct {
    bool (*may_add)(void *context, const char *name);
    void (*added)(void *context, Room *room);
    void (*removed)(void *context, const Room *room);
    void *context;
} HostObserver;

typedef struct {
    Services services;
    HostObserver observer;
    ARRAY(Room *) rooms;  // in order of name
    uv_async_t committed; // the store's thread signals it
    TotalSize total_size; // of all worlds, whose workers update it
    bool store_failing;

    void (*stopped)(void *context, bool saved);
    void *stop_context;
} Host;

// Opens the store, if there is one. Even if it fails, the host needs `host_stop`.
bool host_start(Host *host, uv_loop_t *loop, const ServeOptions *options, const char *simd, carom_error *error);

// Closes each room once its clients have gone, then the store, and then calls `stopped`.
void host_stop(Host *host, void (*stopped)(void *context, bool saved), void *context);

// NULL if there is no such room. A room may be without a world for a while: see `room_has_world`.
Room *host_find(const Host *host, const char *name);

// Adds an empty room, which closes again unless it gets a world or a client. Returns NULL at the limit on worlds.
Room *host_add(Host *host, const char *name, carom_error *error);

// The same for a stored world, which opens even over the limit.
Room *host_add_stored(Host *host, const char *name);

// A store calls it, on its own thread, after each commit.
void host_signal_commit(void *host);
