// Who of a room's viewers gets what. A viewer that keeps up gets every packet of its channel. One that does not is sent
// no more frames until it has read what is on the way, and then a key frame of the present.
#pragma once

#include "server/rooms/viewer.h"

// Writes into the batch what the viewers want of the next work item. Hellos and key frames are not asked for before
// `welcome_at`. Returns when to ask again for those that it put off, or INFINITY.
double viewers_order(Room *room, OutputBatch *batch, double welcome_at, double now);

// After a work item, and once the next has been started.
void viewers_deliver(Room *room, const OutputBatch *batch, double now);
void viewers_flush(Room *room, double now);

void viewers_close(Room *room, uint16_t code, const char *reason);
