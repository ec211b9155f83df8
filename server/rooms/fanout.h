// Hands the packets of an output batch to a room's viewers. A viewer that keeps up gets every frame of its channel. One
// that does not gets no more until it has read those on the way, and then a key frame of the present. Loop thread only.
#pragma once

#include "server/rooms/viewer.h"

// Before a work item: writes into the batch what the viewers want. Hellos and key frames are not asked for before
// `welcome_at`. Returns when to ask again for those that it put off, or INFINITY.
double fanout_order(ViewerGroup *group, OutputBatch *batch, double welcome_at, double now);

// After it: queues the packets in the viewers' outboxes.
void fanout_deliver(ViewerGroup *group, const OutputBatch *batch, double now);

// For a world that has another owner now: each viewer gets a new hello, and a player only once logged in again.
void fanout_restart(ViewerGroup *group);

// Writes the outboxes to the sockets. The next work item may be running meanwhile.
void fanout_flush(ViewerGroup *group, double now);

void fanout_close(ViewerGroup *group, uint16_t code, const char *reason);
