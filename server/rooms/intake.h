// Picks the requests for a world's next work item, and charges their senders afterwards. Loop thread only, and only
// between work items.
#pragma once

#include "server/rooms/client.h"

// The requests of one world that background threads may have at once.
enum { MAX_WORLD_PREPARATIONS = 3 };

// Starts preparations, and lists the requests that are ready in `work`. Returns when a client that it held back may go
// on, or INFINITY.
double intake_gather(ClientGroup *group, const WorldRunner *runner, WorkItem *work, double now);

// Charges for the requests that are done, and moves them to the group's replies.
void intake_collect(ClientGroup *group, double now);
