// Grab constraints. Each drives one point towards its target, as a velocity motor with a limited force.
#pragma once

#include "soft/state/body.h"

// Adds a grab's constraint for one substep. Call it after attachments_begin.
void grab_constraints_add(SoftBody *body, const SoftGrab *grab, const SoftTick *tick);
void grab_constraints_solve(SoftBody *body);
