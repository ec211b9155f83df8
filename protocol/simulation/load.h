// The stages of loading, for a simulation that is made from a checkpoint.
#pragma once

#include "protocol/simulation/scene_form.h"
#include "protocol/simulation/simulation.h"

// With nothing in it, not even physics.
simulation *simulation_start(const simulation_options *options);

// Reads the scene that the world starts from, but builds nothing.
bool simulation_read_origin(simulation *world, value *root, scene_reading reading, problem *why);
