// A world made anew from a scene that has been read.
#pragma once

#include "simulation/state/state.h"

// Makes the world what the scene says. `restoring` takes its owners as they are given.
bool simulation_build(Simulation *simulation, const SceneItem *item, bool restoring, carom_error *error);

// Frees the physics and all that goes with it.
void simulation_clear(Simulation *simulation);
