// A world made anew from a scene that has been read.
#pragma once

#include "simulation/state/populate.h"

// Makes the world what the scene says.
bool simulation_build(Simulation *simulation, const SceneItem *item, FragmentSource source, carom_error *error);

// Frees the physics and all that goes with it.
void simulation_clear(Simulation *simulation);
