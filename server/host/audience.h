// Who of a room's viewers gets what. A viewer that keeps up gets every packet of its channel. One that does not is sent
// no more frames until it has read what is on the way, and then a key frame of the present.
#pragma once

#include "server/host/viewer.h"

// Before a turn, after it, and once the next has been started.
void audience_order(room *place, bulletin *news);
void audience_deliver(room *place, const bulletin *news, double now);
void audience_flush(room *place, double now);

void audience_close(room *place, uint16_t code, const char *reason);
