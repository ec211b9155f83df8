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

// After the tick: finds out whether it stands, and keeps it on ground that has dropped by up to a step.
void update_ground_state(const CharacterScene *scene, uint32_t body, bool on_soft_ground);
