// The most that one world may hold.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { JOINTS_PER_BODY = 4, MESH_LIMIT = 4096, PIECES_LIMIT = 256 };

typedef struct {
    uint64_t bodies, triangles, soft_points;
    uint64_t spawned; // for a scene with no `max_spawned` of its own; 0 is no cap
    uint64_t bytes;   // the world's size, as footprint.h estimates it; 0 is no limit

    // Evicts by age alone, whoever the owner is. Histories stored by release 0.1 were made so, and must replay so.
    bool oldest_first;
} WorldLimits;

// The geometric work that one message from a client may cause, in the units of carom_work_budget (about 10 ns).
enum {
    QUERY_WORK = 4000000,          // its queries hold the world up, so they get some tens of milliseconds
    SHAPE_WORK = 1000000000,       // its shapes are prepared beside the world, and the slowest collider needs seconds
    SHAPE_WORK_PER_TRIANGLE = 500, // more for each triangle that counts against the world's limit
};

// For the operator's own files, and the ceiling of any server's.
enum { MOST_BODIES = 1000000, MOST_TRIANGLES = 16000000, MOST_SOFT_POINTS = 4000000 };
#define WIDEST_LIMITS                                                                                                  \
    ((WorldLimits){.bodies = MOST_BODIES, .triangles = MOST_TRIANGLES, .soft_points = MOST_SOFT_POINTS})

// A hello is built in one buffer of less than 4 GiB, and JSON can take several times the bytes of MessagePack.
#define MOST_WORLD_BYTES (4.0 * (1 << 30))

// Parts of the limit in bytes, as divisors. Each bounds what a small message can make the server write or prepare.
typedef enum {
    SHARE_WHOLE = 1,
    SHARE_OUTPUT = 16,   // the replies and notices of one batch, or of one tick of the script
    SHARE_QUERY = 16,    // the shapes of an operation that a mere viewer may send
    SHARE_REPLIES = 128, // the replies of one batch
    SHARE_REPEATS = 128, // shapes and data that a hello spells out more than once
} ByteShare;

static inline uint64_t byte_limit(const WorldLimits *limits, ByteShare share)
{
    return limits->bytes ? limits->bytes / share : UINT64_MAX;
}

static inline bool limits_equal(const WorldLimits *a, const WorldLimits *b)
{
    return a->bodies == b->bodies && a->triangles == b->triangles && a->soft_points == b->soft_points &&
           a->spawned == b->spawned && a->bytes == b->bytes && a->oldest_first == b->oldest_first;
}
