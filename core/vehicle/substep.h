// The forces of one vehicle's wheels in one substep, found by a small implicit solve of its own.
//
// The chassis is taken to be free, and the ground to stay as it moves under the last substep's forces, giving way only
// to their change. The first is wrong for a vehicle that tows and the second for loose ground, but springs and tyres
// are measured anew from real positions in every substep, so neither error lasts.
#pragma once

#include "vehicle/rig.h"

// Only reads the solver, so threads may do several vehicles at once.
void solve_wheels(VehicleRig *vehicle, const Solver *solver, const BodySet *bodies, float substep);

// Hands those forces to the chassis and to the ground.
void apply_wheel_forces(const VehicleRig *vehicle, Solver *solver, const BodySet *bodies, float substep);

// After the last substep: brings the wheels up to date with where the bodies ended.
void settle_wheels(VehicleRig *vehicle, const Solver *solver, const BodySet *bodies);
