// What a character stands on and runs into.
#pragma once

#include "carom/query.h"
#include "character/character.h"

// Where a character touches something, seen from the character.
typedef struct {
    uint32_t other;
    Vec3 normal; // towards the character
    Vec3 arm;    // from its centre to the point
    float gap;
    bool pushes; // it did in the last tick
} CharacterContact;

enum { MAX_CHARACTER_CONTACTS = 16 };

typedef struct {
    const CharacterScene *scene;
    uint32_t body;
    float feet;                // their height above its centre, which is negative
    float step_height;         // with a little to spare
    float min_ground_normal_y; // cos(max_slope)
    CharacterContact contacts[MAX_CHARACTER_CONTACTS];
    uint32_t count;
    CharacterContact wedge;         // what steep contacts that bear it between them add up to
    const CharacterContact *ground; // the flattest that is walkable, or the wedge, or NULL
} GroundState;

// From the contacts of a character, or of another dynamic body.
void find_character_contacts(const CharacterScene *scene, uint32_t body, GroundState *state);

// The first hit of the character's shape as it moves from `center`. With no hit, the time is 1.
carom_hit cast_character(const GroundState *state, Dvec3 center, Dvec3 move);

// Whether something too steep has a walkable top, no more than a step above the feet of a character at `center`.
bool is_step(const GroundState *state, Dvec3 center, const CharacterContact *obstacle);

// Lowers the character's shape from `center`. If it comes to stand within `reach`, gives on what, and how far down.
bool probe_ground(const GroundState *state, Dvec3 center, float reach, CharacterContact *ground, float *drop);

// The velocity at which the ground carries the character through the coming tick.
Vec3 ground_velocity(const GroundState *state, const CharacterContact *ground);

// Of the character's feet on that ground.
float ground_friction(const GroundState *state, const CharacterContact *ground);
