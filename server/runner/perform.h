// Carries out clients' requests in a world's turn.
#pragma once

#include "server/runner/runner.h"

void perform_requests(WorldRunner *runner, WorkItem *work);

// Whether it may change what a store keeps. An operation must have been read.
bool request_changes_world(const Request *request);
