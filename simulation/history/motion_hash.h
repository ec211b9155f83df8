// The number that a journal keeps for each step, by which a replay notices the first tick that turns out differently.
// It covers only what moved: a hash of the whole state would make sleeping bodies cost time at every tick.
#pragma once

#include "carom/body.h"
#include "simulation/world/simulation.h"

// A zeroed one is ready.
typedef ARRAY(carom_body_state) MotionScratch;

// 0 if nothing moved in the step that the world has just made, and otherwise negative.
int32_t motion_hash(const Simulation *simulation, MotionScratch *scratch);

// Whether the step turned out as a journal of any release recorded it.
bool motion_matches(const Simulation *simulation, MotionScratch *scratch, int64_t recorded);
