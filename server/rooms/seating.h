// The seats of a match, which is a world that was made for those who asked to join a game. The loop thread gives seats
// out and closes empty matches by this copy of what the world knows. Loop thread only.
#pragma once

#include "server/base/world_name.h"
#include "simulation/world/simulation.h"

// A match is named after its game: then come "--" and this many hexadecimal digits, of which the first is PARTY_MARK if
// it is kept for a party. A cluster keeps a game and its matches on one server.
#define MATCH_SEPARATOR "--"
enum { MATCH_DIGITS = 12, PARTY_MARK = 'p' };

// The length of the name of its game, or 0 if it is not named like a match.
size_t match_game_length(const char *name);

// A seat that is held for a player who has yet to connect.
typedef struct {
    char name[PLAYER_NAME_SIZE];
    uint64_t address;
    double until;
} Reservation;

typedef struct {
    uint32_t seats;
    double empty_seconds, linger; // from the scene
    PlayerTable players;
    ARRAY(Reservation) reservations;
    bool is_occupied;   // a player is connected,
    double occupied_at; // or was until then
    bool is_closing;
} Seating;

Seating *seating_create(const PlayerSettings *settings, double now);

// NULL is allowed.
void seating_destroy(Seating *seating);

// Call it whenever the world's players may have changed.
void seating_follow(Seating *seating, const PlayerTable *players);

// Drops the reservations that have lapsed. The questions below count all that are left.
void seating_expire(Seating *seating, double now);

// Whether the player has a seat or a reservation.
bool seating_holds(const Seating *seating, const char *name);

// Whether a new player of that name could have a seat, with the world at that tick.
bool seating_admits(const Seating *seating, const char *name, uint64_t tick);

size_t seating_taken(const Seating *seating);
size_t seating_count_reserved_by(const Seating *seating, uint64_t address);

// Holds a seat until then. The player has one, or is admitted.
void seating_reserve(Seating *seating, const char *name, uint64_t address, double until);

// When the match is to close unless a player connects.
double seating_closes_at(const Seating *seating);
