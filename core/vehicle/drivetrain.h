// From the throttle and the brake to a force at each rim: engine, differential, traction control and anti-lock brakes.
#pragma once

#include "vehicle/rig.h"

// Sets each wheel's `drive` and `brake` for a substep. `speeds` are those of the hubs along their headings.
void share_torques(VehicleRig *vehicle, const float *speeds, float substep);
