// The most that one world may hold.
#pragma once

#include <stdint.h>

enum { JOINTS_PER_BODY = 4, MESH_LIMIT = 4096 };

typedef struct {
    uint64_t bodies, triangles, soft_points;
    uint64_t spawned; // for a scene with no `max_spawned` of its own; 0 is no cap
} WorldLimits;

// For the operator's own files, and the ceiling of any server's.
enum { MOST_BODIES = 1000000, MOST_TRIANGLES = 16000000, MOST_SOFT_POINTS = 4000000 };
#define WIDEST_LIMITS                                                                                                  \
    ((WorldLimits){.bodies = MOST_BODIES, .triangles = MOST_TRIANGLES, .soft_points = MOST_SOFT_POINTS})
