// The stages of loading, for a simulation that is made from a checkpoint.
#pragma once

#include "simulation/world/scene_schema.h"
#include "simulation/world/simulation.h"

// With nothing in it, not even physics.
Simulation *simulation_start(const SimulationOptions *options);

// Reads the scene that the world starts from, but builds nothing.
bool simulation_read_origin(Simulation *simulation, Value *root, SceneReading reading, carom_error *error);
