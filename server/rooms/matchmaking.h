// Finds a player a seat in a game. A game is a world whose scene has `players.rooms`; its matches are worlds made from
// that scene as they are needed. Loop thread only.
#pragma once

#include "server/rooms/host.h"

// Seconds for which a seat is held for a player who has yet to connect.
#define RESERVATION_SECONDS 20.0

typedef struct {
    const Identity *identity;
    const char *party;  // if not NULL, they get the match of all who give the same word, and of nobody else
    const char *resume; // a guest's secret, or empty
    uint64_t address;
} SeatRequest;

// Holds a seat in the match in which the player has one already, or else the fullest that has a free one, or else a new
// one. `reply` gets a ticket for it.
bool matchmaking_give_seat(Host *host, const Room *game, const SeatRequest *request, Buffer *reply, carom_error *error);
