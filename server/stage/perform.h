// Carries out clients' requests in a world's turn.
#pragma once

#include "server/stage/stage.h"

void perform_requests(stage *world, turn *work);

// Whether it may change what a store keeps. An operation must have been read.
bool request_changes_world(const request *job);
