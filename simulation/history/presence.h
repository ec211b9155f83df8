// Who is connected to a world now. That is no part of its state: a rewind brings back the players of the past, and the
// history then journals the joins and leaves that make them the present ones.
#pragma once

#include "simulation/history/history.h"

// When a connection's player joins, if they are not in the world already.
typedef enum {
    JOINS_AT_ONCE,  // the holder of a ticket
    JOINS_A_GAME,   // a guest: at once in a game, and in another world as below
    JOINS_BY_ACTING // with the first operation of the role play, or as an admin with the first input
} Joining;

// Tells the history who is on a connection, before any of its operations. `history_leave` ends it. Returns the id under
// which its operations are then applied, or 0 with an error if the world will not have that player.
uint32_t history_connect(History *history, uint32_t connection, const Identity *identity, Joining joining,
                         Outcome *outcome, carom_error *error);

// The id under which a connection's operations are applied.
uint32_t history_client_of(const History *history, uint32_t connection);

// Moves the connections of a world to the one that replaces it.
void history_inherit_connections(History *history, History *old);
