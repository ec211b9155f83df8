// The separate steps of loading, for making a simulation from a checkpoint.
#pragma once

#include "simulation/world/scene_schema.h"
#include "simulation/world/simulation.h"

// Returns an empty simulation, which has no physics yet.
Simulation *simulation_start(const SimulationOptions *options);

// Reads the scene that the world starts from, but builds nothing.
bool simulation_read_origin(Simulation *simulation, Value *root, SceneReading reading, carom_error *error);
