// Holds a world to its limits. One with a cap on what is spawned makes room by removing the oldest; any other refuses.
#pragma once

#include "protocol/state/state.h"

// Refuses quickly what can be seen not to fit before it is made.
bool check_room_for(const simulation *world, const fragment *content, bool is_spawn, problem *why);

// Counts the soft points and triangles that a world has.
bool check_within_limits(const simulation *world, problem *why);

// Removes the oldest spawned things over the cap. Those from `first_new` on stay.
void enforce_cap(simulation *world, carom_id first_new, outcome *result);

// After a spawn of meshes, shapes or soft bodies: removes what may go until the rest fits, and fails if it cannot.
bool make_room(simulation *world, const fragment *spawned, carom_id first_new, outcome *result, problem *why);
