// Shares a world's time among the clients that have requests waiting. The room calls these between turns.
#pragma once

#include "server/host/room.h"

// Starts preparations, lists the requests that are ready for a turn, and returns whether there are any.
bool intake_gather(room *place);

// Queues the replies to the requests that the turn has done.
void intake_collect(room *place, double now);
