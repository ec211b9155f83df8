// All the worlds of a server, and what they share. Everything here runs on the loop.
#pragma once

#include "protocol/messages/error.h"
#include "server/rooms/usage.h"
#include "server/rooms/workers.h"
#include "server/runner/runner.h"

typedef struct Room Room;

// Requests of one world that may be in preparation at once. There are threads for more, so that others get their turn.
enum { MOST_PREPARING = 3 };

typedef struct {
    uv_loop_t *loop;
    RunnerSettings setting;
    Workers *runners, *preparations;
    uv_async_t committed; // by the store
    TotalSize total_size;
    ARRAY(Room *) rooms; // in order of name
    uint32_t last_client;
    UsageTable usage_table;
    uint64_t errors[ERROR_CODE_COUNT];
    bool store_failing;

    void (*stopped)(void *context, bool saved); // set once it is stopping
    void *stop_context;
} Host;

// Opens the store, if there is one. Even if it fails, the host needs `host_stop`.
bool host_start(Host *host, uv_loop_t *loop, const ServeOptions *options, const char *simd, carom_error *error);

// Closes each world once its clients have gone, then the store, and then calls `stopped`.
void host_stop(Host *host, void (*stopped)(void *context, bool saved), void *context);

// NULL if there is no such room. A room may be without a world for a while: see `room_has_world`.
Room *host_find(const Host *host, const char *name);

// Adds an empty room, which goes again unless it gets a world or a client. Returns NULL at the limit on worlds.
Room *host_add(Host *host, const char *name, carom_error *error);

// The same for a stored world, which opens even over the limit.
Room *host_add_stored(Host *host, const char *name);

// For a room that has closed.
void host_remove(Host *host, const Room *closed);

enum { MOST_NAME_LENGTH = 64 };

bool is_world_name(const char *name);
