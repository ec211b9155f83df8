// The separate steps of loading, for making a simulation from a checkpoint.
#pragma once

#include "simulation/world/scene_schema.h"
#include "simulation/world/simulation.h"

// Returns an empty simulation, which has no physics yet.
Simulation *simulation_start(const SimulationOptions *options);

// Reads the scene that the world starts from, but builds nothing.
bool simulation_read_origin(Simulation *simulation, Value *root, SceneReading reading, carom_error *error);

// Loads a parsed scene, whose meshes may be in an `archive`. It frees the values before it builds the world, so that a
// large scene is never in memory in both forms.
Simulation *simulation_load_values(Arena *values, Value *root, MeshList *archive, const SimulationOptions *options,
                                   carom_error *error);
