// Where pins, the roots of hair and grabs take hold.
#pragma once

#include "dynamics/bodies/bodies.h"
#include "soft/state/body.h"

// Sets the anchor and the depth of a pin whose slot is set. `point` is where its point is now.
void soft_anchor_pin(const BodySet *bodies, const carom_pin *given, Dvec3 point, SoftPin *pin);

// Spreads the strands evenly over a rigid body, each straight out from its surface and moving with it. Writes a root
// for each strand, and a position and a velocity for each point.
void soft_root_hair(const carom_soft_model *model, const BodySet *bodies, uint32_t body, SoftPin *roots, Dvec3 *points,
                    Dvec3 *velocities);

// After a rigid body got another shape, whose centre of mass lies `shift` from the old one. Pins stay where they are in
// the body's own frame, and hair takes root in the new surface.
void soft_anchor_again(SoftState *state, const BodySet *bodies, uint32_t body, Dvec3 shift);

bool has_hair(const SoftState *state, uint32_t body);

// Grabs the soft body's point that is nearest to `point`. The holder must hold nothing else, and state->grabs must have
// the capacity for one more.
void grab_soft(SoftState *state, uint32_t holder, carom_id id, Dvec3 point);

// Returns NULL if the holder holds no soft body.
SoftGrab *soft_grab_of(const SoftState *state, uint32_t holder);
