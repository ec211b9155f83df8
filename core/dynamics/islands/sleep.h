// Putting the islands that have come to rest to sleep.
#pragma once

#include "dynamics/graph/graph.h"
#include "dynamics/islands/islands.h"

// Call it after the solve. `time` is when the tick began, in seconds.
void put_islands_to_sleep(IslandSet *island_set, const BodyGraph *graph, double time);
