// The last second of a world's poses, for queries that name a tick. It is no part of the state.
#pragma once

#include "simulation/state/state.h"

// Call it before and after each step.
void past_follow(Simulation *simulation);

// Call it when the world is put to another tick, or replaced.
void past_drop(Simulation *simulation);

// The earliest that a query may name.
uint64_t past_earliest_tick(const Simulation *simulation);

// The past at that moment, for a filter; NULL on failure. `budget` may be NULL.
const carom_past *past_at(Simulation *simulation, double tick, carom_work_budget *budget, carom_error *error);
