// Shares a world's time among the clients that have requests waiting. The room calls these between work items.
#pragma once

#include "server/rooms/room.h"

// Starts preparations, and lists the requests that are ready in the room's work item. Returns when a client that it
// held back may go on, or INFINITY.
double intake_gather(Room *room, double now);

// Charges for the requests that the work item has done, and queues their replies.
void intake_collect(Room *room, double now);
