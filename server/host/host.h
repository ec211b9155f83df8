// All the worlds of a server, and what they share. Everything here runs on the loop.
#pragma once

#include "server/host/workers.h"
#include "server/stage/stage.h"

typedef struct room room;

// Requests of one world that may be in preparation at once. There are threads for more, so that others get their turn.
enum { MOST_PREPARING = 3 };

typedef struct {
    uv_loop_t *loop;
    stage_setting setting;
    workers *turns, *preparations;
    uv_async_t committed; // by the store
    LIST(room *) rooms;   // in order of name
    uint32_t last_client;
    size_t buffered; // bytes of requests and of HTTP responses
    uint64_t refusals[PROBLEM_CODE_COUNT];
    bool store_failing;

    void (*stopped)(void *context, bool saved); // set once it is stopping
    void *stop_context;
} host;

// Opens the store, if there is one. Even if it fails, the host needs `host_stop`.
bool host_start(host *site, uv_loop_t *loop, const serve_options *options, const char *simd, problem *why);

// Closes each world once its clients have gone, then the store, and then calls `stopped`.
void host_stop(host *site, void (*stopped)(void *context, bool saved), void *context);

// NULL if there is no such room. A room may be without a world for a while: see `room_has_world`.
room *host_find(const host *site, const char *name);

// Adds an empty room, which goes again unless it gets a world or a client. Returns NULL at the limit on worlds.
room *host_add(host *site, const char *name, problem *why);

// Whether it may buffer more large messages.
bool host_has_room(const host *site, problem *why);

// For a room that has closed.
void host_remove(host *site, const room *closed);

enum { MOST_NAME_LENGTH = 64 };

bool is_world_name(const char *name);
