// Puts a fragment's meshes, bodies, joints and soft bodies into a world.
#pragma once

#include "protocol/state/state.h"

typedef struct {
    actor sender;
    enum { FROM_SPAWN, FROM_SCENE, FROM_CHECKPOINT } source;
} population;

// On failure, what came before the fault stays in the world.
bool populate(simulation *world, const fragment *content, population how, problem *why);

// Tries bodies and joints in an empty world. False if they fail there, as they do if tied to what only this one has.
bool populate_is_sure(const simulation *world, const fragment *content, population how);
