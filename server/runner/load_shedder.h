// Keeps spawned things from costing a world its rate. A step costs what its contacts cost, which no limit on counts can
// bound. So when steps run late, the owner whose things take the most of them is blamed, and in a world with
// `max_spawned`, where spawned things may go at any time, loses the costliest. It runs on the world's worker.
#pragma once

#include "simulation/history/history.h"

// A zeroed one has seen no slow step. Times are of the processor, so a busy machine alone never makes a step slow.
typedef struct {
    double excess;          // seconds by which the recent steps were too slow, less those by which they were quicker
    double seconds, period; // of the last step, and of its tick
} LoadShedder;

// Who is to pay for slow steps.
typedef struct {
    uint32_t client; // 0 for nobody
    double seconds;
} Blame;

// Notes the processor time of a step, and returns whether it is time to shed.
bool load_shedder_observe(LoadShedder *shedder, double seconds, double period);

// Removes the things by ordinary operations, so that they are journalled and viewers are told. Returns how many.
size_t load_shedder_shed(LoadShedder *shedder, History *history, Outcome *outcome, Blame *blame);
