// Puts a fragment's meshes, bodies, joints and soft bodies into a world.
#pragma once

#include "simulation/state/state.h"

typedef struct {
    Actor sender;
    enum { FROM_SPAWN, FROM_SCENE, FROM_CHECKPOINT } source;
} Population;

// On failure, what came before the fault stays in the world.
bool populate(Simulation *simulation, const Fragment *fragment, Population population, carom_error *error);

// Tries bodies and joints in an empty world. False if they fail there, as they do if tied to what only this one has.
bool populate_is_sure(const Simulation *simulation, const Fragment *fragment, Population population);
