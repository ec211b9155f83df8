// Who a client is as a player, and what its world made of that.
#pragma once

#include "simulation/history/presence.h"

typedef struct {
    Identity identity;
    Joining joining;
    uint32_t stay; // if not 0, it is admitted only while that player is in the world under this id

    // The worker sets one of these, at the client's first request.
    uint32_t client;     // the player's id
    carom_error refusal; // every request of the client then gets it
} Login;
