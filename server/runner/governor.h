// Picks the budget for mesh contact that lets a world keep its tick rate.
#pragma once

#include "carom/world.h"

typedef struct {
    uint64_t budget, ceiling; // bounding-volume tests a tick
    double period;            // seconds a tick

    // Sums since the last decision.
    double ticks, seconds, tests;
} Governor;

// `scene_budget` is 0 if the scene has none.
Governor governor_start(uint64_t scene_budget, double rate);

// Takes what a step cost. `budget` is then the one for the next step.
void governor_observe(Governor *governor, double seconds, const carom_step_stats *step);
