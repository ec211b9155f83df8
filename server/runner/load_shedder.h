// The last defence of a world whose steps take far too long. The core bounds the work of the known kinds of abuse, but
// a step costs what its contacts cost. In a world with `max_spawned`, where spawned things may go at any time, the
// shedder removes those of the owner who makes the most contacts. It runs on the world's worker.
#pragma once

#include "simulation/history/history.h"

// A zeroed one has seen no slow step.
typedef struct {
    double slow_seconds; // processor time of the recent slow steps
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
