// An input waits for its tick, then drives the bodies that its player controls until the next one, or until silence.
#pragma once

#include "simulation/state/state.h"

// For one player: two seconds of an input at every tick, at twice the usual rate.
enum { MAX_WAITING_INPUTS = 256 };

// Seconds for which an input holds, and by which it may be early.
#define INPUT_LIFE 1.0
#define MAX_INPUT_LEAD 2.0

// The input as it will take effect: with its controls cut to their ranges, and no sooner than the next tick.
Input input_as_applied(const Simulation *simulation, const Input *given);

// Puts it in the player's jitter buffer. It fails, and changes nothing, if that is full.
bool inputs_add(Player *player, const Input *input, carom_error *error);

void inputs_clear(Player *player);

// The start of a step: takes the inputs that are due, and gives each controlled body its player's.
void inputs_apply(Simulation *simulation);

// The tick at which the clock stands when a player's input next changes; UINT64_MAX for never.
uint64_t inputs_next_tick(const Simulation *simulation);
