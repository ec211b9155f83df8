// The hands that grab soft bodies, each by one point.
#pragma once

#include "soft/state/body.h"

// For one substep, once the ties have begun it.
void pulls_add(SoftBody *body, const SoftGrab *grab, const SoftClock *clock);
void pulls_solve(SoftBody *body);
