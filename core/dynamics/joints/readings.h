// What a joint measures, for the bodies as they stand.
#pragma once

#include "dynamics/joints/joints.h"

typedef struct {
    double position, speed; // as in a carom_joint_state
} JointAxis;

// Needs only the joint's bodies, settings and angle.
JointAxis measure_joint_axis(const JointSet *joints, const BodySet *bodies, uint32_t index, carom_joint_type type);

// J: in its spring or servo.
double joint_energy(const JointSet *joints, const BodySet *bodies, uint32_t index);
