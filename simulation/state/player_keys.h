// How players and their inputs are read and written: in operations, journals and checkpoints.
#pragma once

#include "simulation/scene/keys.h"
#include "simulation/state/players.h"

extern const KeyType player_name_key; // char[PLAYER_NAME_SIZE]; of a player or a team
extern const KeyType input_data_key;  // InputData; null is none
extern const KeyType players_key;     // PlayerTable, which the reader must free even after a failure

// Checks the name of a player or a team, and copies it.
bool player_name_copy(char target[PLAYER_NAME_SIZE], const char *name, carom_error *error);

// A `move` of any length is cut to 1, so this range only catches the absurd.
#define MOVE_LIMIT 1e9

// The keys of an Input that lies at `offset` in its record. Start it as NO_INPUT.
// clang-format off
#define INPUT_KEYS(offset)                                                                                             \
    {"move", &real_key, (offset) + offsetof(Input, controls.move), "Along the world's [x, z], cut to length 1.",       \
     .count = 2, RANGE(-MOVE_LIMIT, MOVE_LIMIT)},                                                                      \
    {"jump", &boolean_key, (offset) + offsetof(Input, controls.jump), .help = "Jumps once, if on the ground."},        \
    {"throttle", &real_key, (offset) + offsetof(Input, controls.throttle), "Cut to -1 to 1.",                          \
     RANGE(-MOVE_LIMIT, MOVE_LIMIT)},                                                                                  \
    {"steer", &real_key, (offset) + offsetof(Input, controls.steer), "Cut to -1 to 1; positive turns right.",          \
     RANGE(-MOVE_LIMIT, MOVE_LIMIT)},                                                                                  \
    {"brake", &real_key, (offset) + offsetof(Input, controls.brake), "Cut to 0 to 1.", RANGE(-MOVE_LIMIT, MOVE_LIMIT)},\
    {"data", &input_data_key, (offset) + offsetof(Input, data), .help = "Any very small value, for the rules."},       \
    {"tick", &long_key, (offset) + offsetof(Input, tick), "The first frame that is to show it; by default the next.",  \
     RANGE(0, LATEST_TICK), .no_default = true},                                                                       \
    {"seen", &real_key, (offset) + offsetof(Input, seen), "The tick, with a fraction, that the player was seeing.",    \
     RANGE(0, LATEST_TICK), .no_default = true}
// clang-format on

// Writes it as a map, without what is at its default.
void input_write(Writer *out, const Input *input);

// A player's input as a short list, since a journal holds sixty of them a second.
void input_write_compact(Writer *out, uint32_t player, const Input *input);
bool input_read_compact(SchemaReader *in, Value *list, uint32_t *player, Input *input);
