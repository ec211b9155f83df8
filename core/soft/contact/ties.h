// Pins, which tie single points to rigid bodies or to the world.
#pragma once

#include "soft/contact/rows.h"

// Adds a tie for the next of the body's pins, for the whole tick. Once all are added, they must be counted.
void ties_add(SoftBody *body, SoftObstacle *obstacle);
void ties_count(SoftBody *body);

// Sets the points' masses, and finds the anchors as a substep begins.
void ties_begin(SoftBody *body, const SoftClock *clock);

// While links are solved, a pinned point stands at its anchor and weighs as its body does there. Handing it back turns
// what it was given into a move of its own, for the pin to pass on. So a solver that uses the tie's exact mobility
// must leave the point moved by its impulse times the point's inverse mass.
void ties_lead(SoftBody *body, const SoftClock *clock, double elapsed);
void ties_hand_back(SoftBody *body);

void ties_solve(SoftBody *body, const SoftClock *clock, StepMoment moment);
