// Builds a world from a scene that has been read.
#pragma once

#include "simulation/state/populate.h"

// Replaces the world's physics and contents by the scene's. On failure the world may be half built.
bool simulation_build(Simulation *simulation, const SceneItem *item, FragmentSource source, carom_error *error);

// Frees the physics, the entities, the holds and the meshes.
void simulation_clear(Simulation *simulation);
