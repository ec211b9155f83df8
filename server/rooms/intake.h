// Shares a world's time among the clients that have requests waiting. The room calls these between turns.
#pragma once

#include "server/rooms/room.h"

// Starts preparations, lists the requests that are ready for a turn, and returns whether there are any.
bool intake_gather(Room *room);

// Queues the replies to the requests that the turn has done.
void intake_collect(Room *room, double now);
