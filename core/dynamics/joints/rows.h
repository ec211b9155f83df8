// The rows of each type of joint.
#pragma once

#include "dynamics/joints/joints.h"

// Sets the joint's layout and rows from its settings. A row that it had before keeps its force.
void set_joint_rows(Joint *joint, carom_joint_type type, const JointSettings *settings);

// What a ball's motor wants a's frame to be, in b's axes.
Dquat ball_target(const JointSettings *settings);

// What a joint's motors and springs may do to its bodies in the coming tick.
typedef struct {
    float frequency; // rad/s: the fastest that they turn or swing
    float force;     // N: what they pressed with in the last substep
    bool is_running; // it never lets them rest
} JointDrive;

JointDrive joint_drive(const Joint *joint, const BodySet *bodies, float duration);
