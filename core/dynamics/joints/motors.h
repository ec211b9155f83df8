// What a motor is about to do in a tick.
#pragma once

#include "dynamics/joints/joints.h"

// By how much it can change its joint's speed towards its own, in radians or in sizes of the joint a second.
float motor_surge(const Joint *joint, const BodySet *bodies, float duration);
