// What a walker stands on and runs into.
#pragma once

#include "world/world.h"

// Where a walker touches something, seen from the walker.
typedef struct {
    uint32_t other;
    vec3 normal; // towards the walker
    vec3 arm;    // from its centre to the point
    float gap;
} character_contact;

enum { MAX_CHARACTER_CONTACTS = 16 };

typedef struct {
    carom_world *world;
    uint32_t body;
    float feet;            // their height over its centre
    float step_height;     // with a little to spare
    float steepest_ground; // the least that a walkable normal points up
    character_contact holds[MAX_CHARACTER_CONTACTS];
    uint32_t count;
    const character_contact *ground; // the flattest that is walkable, or NULL
} ground_state;

// From the walker's contacts.
void find_character_contacts(carom_world *world, uint32_t body, ground_state *around);

// Whether something too steep has a walkable top, no more than a step above the feet of a walker at `center`.
bool is_step(const ground_state *around, dvec3 center, const character_contact *block);

// Lowers the walker's shape from `center`. If it comes to stand within `reach`, gives on what, and how far down.
bool probe_ground(const ground_state *around, dvec3 center, float reach, character_contact *ground, float *drop);

// The velocity at which the ground carries the walker through the coming tick.
vec3 ground_velocity(const ground_state *around, const character_contact *ground);
