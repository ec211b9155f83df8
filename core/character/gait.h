// A character's horizontal velocity is the sum of three: that of its ground, its stride, which its legs give it, and
// its drift, which is all the rest. Impulses and collisions add to the drift, and the ground's friction wears it away.
#pragma once

#include "character/ground.h"

// What a character walks on in the coming tick.
typedef struct {
    Vec3 velocity;
    Vec3 normal;    // up, where it is snapped onto a step
    float friction; // of the pair
} Footing;

typedef struct {
    Vec3 stride, drift;
} Pace;

// The stride and the drift that it tries for in the coming tick. `footing` is NULL in the air.
Pace choose_pace(const GroundState *state, const Footing *footing);

// Changes a horizontal velocity that the character wants into the one that it gets, by pushing off ground that gives
// way. That ground takes the opposite impulse, and that of `holding_force`, which keeps the character from sliding.
Vec3 push_off(const GroundState *state, const CharacterContact *ground, Vec3 wanted, Vec3 holding_force);

// After the tick: takes what only blocked its stride out of the stride, so that it does not count as drift.
void absorb_collisions(const GroundState *state);

// As it comes to stand on something: its legs take the landing, and end the slide that slopes made of its fall.
void absorb_landing(const GroundState *state, const CharacterContact *ground);

static inline Vec3 level(Vec3 vector)
{
    return (Vec3){vector.x, 0, vector.z};
}
