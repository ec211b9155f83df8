// What a walker stands on and runs into.
#pragma once

#include "world/world.h"

// Where a walker touches something, seen from the walker.
typedef struct {
    uint32_t other;
    vec3 normal; // towards the walker
    vec3 arm;    // from its centre to the point
    float gap;
} foothold;

enum { MAX_FOOTHOLDS = 16 };

typedef struct {
    carom_world *world;
    uint32_t body;
    float feet;            // their height over its centre
    float step_height;     // with a little to spare
    float steepest_ground; // the least that a walkable normal points up
    foothold holds[MAX_FOOTHOLDS];
    uint32_t count;
    const foothold *ground; // the flattest that is walkable, or NULL
} surroundings;

// From the walker's contacts.
void feel_around(carom_world *world, uint32_t body, surroundings *around);

// Whether something too steep has a walkable top, no more than a step above the feet of a walker at `center`.
bool is_step(const surroundings *around, dvec3 center, const foothold *block);

// Lowers the walker's shape from `center`. If it comes to stand within `reach`, gives on what, and how far down.
bool probe_ground(const surroundings *around, dvec3 center, float reach, foothold *ground, float *drop);

// The velocity at which the ground carries the walker through the coming tick.
vec3 ground_velocity(const surroundings *around, const foothold *ground);
