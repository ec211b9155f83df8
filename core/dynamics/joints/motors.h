// An estimate of what a motor will do in a tick, for the choice of the substep count.
#pragma once

#include "dynamics/joints/joints.h"

// By how much the motor can change its joint's speed in this time: in rad/s, or for a slider in joint sizes a second.
float motor_surge(const Joint *joint, const BodySet *bodies, float duration);
