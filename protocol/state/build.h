// A world made anew from a scene that has been read.
#pragma once

#include "protocol/state/state.h"

// Makes the world what the scene says. `restoring` takes its owners as they are given.
bool simulation_build(simulation *world, const scene_item *item, bool restoring, problem *why);

// Frees the physics and all that goes with it.
void simulation_clear(simulation *world);
