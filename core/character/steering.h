// What a player's input does to any dynamic body: a capped push, and a jump.
#pragma once

#include "character/character.h"

// Before the tick: sets the force with which the body's `move` pushes it.
void push_by_move(const CharacterScene *scene, uint32_t body);

// What a body jumps from.
typedef struct {
    uint32_t other; // NONE for what cannot be pushed
    Vec3 arm;       // from the body's centre
    Vec3 velocity;
} Springboard;

// Finds what a character stands on, or what another body rests on by a contact no steeper than its `max_slope`.
bool find_springboard(const CharacterScene *scene, uint32_t body, Springboard *board);

// Sends the body up at `speed` from the springboard, which takes the recoil.
void jump_from(const CharacterScene *scene, uint32_t body, const Springboard *board, float speed);
