// Where soft bodies meet the rigid ones' graph: the start and the end of a tick, and waking.
#pragma once

#include "dynamics/graph/graph.h"
#include "soft/set.h"

// Wakes the soft bodies whose surroundings have changed, finds what is near the awake ones, plans their islands, and
// wakes the rigid bodies that they may touch. `number` counts the world's ticks.
void soft_begin_tick(SoftSet *set, const BodyGraph *graph, const SoftTick *tick, uint64_t number);

// Runs continuous collision among soft bodies. At least one must be awake.
void soft_end_tick(SoftSet *set, const BodyGraph *graph);

// Call it just after the rigid islands have been put to sleep, so that what rests together sleeps in the same tick.
void soft_put_to_sleep(SoftSet *set, const BodyGraph *graph);

// Wakes the soft and rigid bodies that may rest on the soft body with this index, or hang from it.
void soft_wake_around(SoftSet *set, const BodyGraph *graph, uint32_t index);
