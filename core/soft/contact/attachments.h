// Attachment constraints: each pin holds one point at an anchor on a rigid body, or in the world. A point's first
// attachment is its primary one, unless the body is a solid.
#pragma once

#include "soft/contact/rows.h"

// Adds the attachment for the body's next pin, for the whole tick. Call attachments_count after the last.
void attachments_add(SoftBody *body, SoftObstacle *obstacle);
void attachments_count(SoftBody *body);

// Sets the points' masses, and finds the anchors as a substep begins.
void attachments_begin(SoftBody *body, const SoftTick *tick);

// These two bracket the solve of the links, so that a light strand feels the whole mass that hangs from it. The first
// puts each pinned point at its anchor, with the inverse mass of the point and the rigid body together. The second
// turns the correction that the links made into the move that the same impulse would give the point alone, which
// attachments_solve then shares with the rigid body. So a solver that uses the attachment's 3 × 3 inverse mass must
// still move the point by its impulse times its scalar one.
void attachments_couple(SoftBody *body, const SoftTick *tick, double elapsed);
void attachments_uncouple(SoftBody *body);

void attachments_solve(SoftBody *body, const SoftTick *tick, StepMoment moment);
