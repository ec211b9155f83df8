// Carries out the requests of a work item, on the world's worker.
#pragma once

#include "server/runner/runner.h"

// Does as many as fit in a slice of time, and then some ticks of an unfinished operation.
void perform_requests(WorldRunner *runner, WorkItem *work);
