// What a walker stands on and runs into.
#pragma once

#include "world/world.h"

// Where a walker touches something, seen from the walker.
typedef struct {
    uint32_t other;
    Vec3 normal; // towards the walker
    Vec3 arm;    // from its centre to the point
    float gap;
} CharacterContact;

enum { MAX_CHARACTER_CONTACTS = 16 };

typedef struct {
    carom_world *world;
    uint32_t body;
    float feet;            // their height over its centre
    float step_height;     // with a little to spare
    float steepest_ground; // the least that a walkable normal points up
    CharacterContact holds[MAX_CHARACTER_CONTACTS];
    uint32_t count;
    const CharacterContact *ground; // the flattest that is walkable, or NULL
} GroundState;

// From the walker's contacts.
void find_character_contacts(carom_world *world, uint32_t body, GroundState *around);

// Whether something too steep has a walkable top, no more than a step above the feet of a walker at `center`.
bool is_step(const GroundState *around, Dvec3 center, const CharacterContact *block);

// Lowers the walker's shape from `center`. If it comes to stand within `reach`, gives on what, and how far down.
bool probe_ground(const GroundState *around, Dvec3 center, float reach, CharacterContact *ground, float *drop);

// The velocity at which the ground carries the walker through the coming tick.
Vec3 ground_velocity(const GroundState *around, const CharacterContact *ground);
