// What other operations and the history need of the operations of players.
#pragma once

#include "simulation/operations/operation_table.h"

// The player whom an `input`, `send` or `leave` names, or else its sender. NULL if that is no player.
Player *acting_player(const OperationItem *item, const Simulation *simulation, Actor sender);

// Checks a player's message, which need not be valid, against the scene's `players.ops`.
bool check_open_to_players(const PlayerSettings *settings, const Value *message, carom_error *error);
