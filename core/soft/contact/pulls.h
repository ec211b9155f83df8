// The hands that grab soft bodies, each by one point.
#pragma once

#include "soft/state/body.h"

// For one substep, once the ties have begun it.
void pulls_add(soft_body *body, const soft_grab *grab, const soft_clock *clock);
void pulls_solve(soft_body *body);
