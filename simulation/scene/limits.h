// The most that one world may hold.
#pragma once

#include <stdint.h>

enum { JOINTS_PER_BODY = 4, MESH_LIMIT = 4096 };

typedef struct {
    uint64_t bodies, triangles, soft_points;
    uint64_t spawned; // for a scene with no `max_spawned` of its own; 0 is no cap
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
