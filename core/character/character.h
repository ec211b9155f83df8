// The character controller, which scenes call a walker. A character is a dynamic body that cannot turn and has no
// friction. Its velocity is set before each tick, and the solver then keeps it out of other bodies.
//
// Steps take no time: a character is lifted before the tick in which it goes up one, and snapped down after the tick in
// which the ground fell away.
#pragma once

#include "base/id_map.h"
#include "dynamics/graph/graph.h"

// What a character moves through.
typedef struct {
    BodyGraph graph;
    const IdMap *ids;
    TickSettings tick;
    CollideScratch *scratch;
} CharacterScene;

// Before the tick: sets the velocity from the character's `walk`, its ground and the obstacles that it touches.
void steer_character(const CharacterScene *scene, uint32_t body);

// A soft body that a character stands on.
typedef struct {
    Vec3 velocity; // of the whole, as the surface under its feet moves with the dent that they make
    float friction;
    float mass; // infinite if it is pinned
} SoftGround;

// After the tick: finds out whether it stands, and keeps it on ground that has dropped by up to a step.
// `soft_ground` is NULL if no soft body held it up.
void update_ground_state(const CharacterScene *scene, uint32_t body, const SoftGround *soft_ground);
