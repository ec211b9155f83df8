// Holds a world to its limits. One with a cap on what is spawned makes room by removing the oldest; any other refuses.
#pragma once

#include "simulation/state/state.h"

// Refuses quickly what can be seen not to fit before it is made.
bool check_capacity_for(const Simulation *simulation, const Fragment *fragment, bool is_spawn, carom_error *error);

// Counts the soft points and triangles that a world has.
bool check_within_limits(const Simulation *simulation, carom_error *error);

// Removes the oldest spawned things over the cap. Those from `first_new` on stay.
void enforce_cap(Simulation *simulation, carom_id first_new, Outcome *outcome);

// After a spawn of meshes, shapes or soft bodies: removes what may go until the rest fits, and fails if it cannot.
bool free_capacity(Simulation *simulation, const Fragment *spawned, carom_id first_new, Outcome *outcome,
                   carom_error *error);
