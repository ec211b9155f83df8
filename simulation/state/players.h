// The table of the players who are in a world, with their inputs. It is state like any other, so snapshots and
// checkpoints hold it. `roster.h` has the comings and goings.
#pragma once

#include "carom/input.h"
#include "protocol/base/buffer.h"
#include "simulation/state/access.h"

enum { INPUT_DATA_LIMIT = 256 }; // bytes

typedef struct {
    uint16_t size;
    uint8_t bytes[INPUT_DATA_LIMIT]; // MessagePack
} InputData;

#define NOT_SEEN (-1.0)

typedef struct {
    uint64_t tick; // of the first frame that shows it
    double seen;   // the tick that the player's screen showed, or NOT_SEEN
    carom_input controls;
    InputData data;
} Input;

#define NO_INPUT ((Input){.seen = NOT_SEEN})

typedef struct {
    uint32_t id; // the `client` of all their operations, and so the `owner` of their things
    Identity identity;
    bool is_away;         // they have no connection,
    uint64_t leaves_at;   // and leave at this tick unless they come back
    Input input;          // in effect now; its tick is 0 in silence
    ARRAY(Input) waiting; // the jitter buffer, in order of tick and then of arrival
} Player;

typedef struct {
    char name[PLAYER_NAME_SIZE];
    uint64_t until; // tick
} Ban;

// A zeroed one is empty. Adding or removing a player moves the others.
typedef struct {
    ARRAY(Player) all; // by rising id
    IdList by_name;    // their ids, in order of name
    ARRAY(Ban) bans;
} PlayerTable;

// A bot is a player whom a script, the rules or an admin brought in. It needs no connection.
static inline bool is_bot(const Player *player)
{
    return player->id >= FIRST_BOT_ID;
}

// NULL if there is none.
Player *players_find(const PlayerTable *players, const char *name);
Player *players_find_id(const PlayerTable *players, uint32_t id);

// The name and the id must both be free. The table takes the waiting inputs over.
Player *players_add(PlayerTable *players, Player player);
void players_erase(PlayerTable *players, Player *player);

// The tick from which that player may join; 0 unless they were kicked.
uint64_t players_banned_until(const PlayerTable *players, const char *name);

PlayerTable players_copy(const PlayerTable *players);
size_t players_memory(const PlayerTable *players);
void players_free(PlayerTable *players);
