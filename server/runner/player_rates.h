// Holds each player to the scene's `players.rates`, over all of their connections. The rates are in real time, so they
// are the host's and no part of the world's state. It runs on the world's worker.
#pragma once

#include "server/base/token_bucket.h"
#include "simulation/operations/operation.h"
#include "simulation/scene/player_settings.h"

// A zeroed one is empty.
typedef struct {
    ARRAY(struct RateBucket) buckets; // those that are not full, by player and then operation
} PlayerRates;

// Whether the player may send this prepared operation now. Clients that are no players share the allowance of player 0.
bool player_rates_check(const PlayerRates *rates, const PlayerSettings *settings, uint32_t player,
                        const Operation *operation, double now, carom_error *error);

// Call it once the operation is applied.
void player_rates_charge(PlayerRates *rates, const PlayerSettings *settings, uint32_t player,
                         const Operation *operation, double now);

void player_rates_free(PlayerRates *rates);
