// Whether the definition of a joint is valid.
#pragma once

#include "dynamics/joints/joints.h"

// Returns whether a definition is valid in itself, and otherwise fills in the error.
bool check_joint(const carom_joint_def *def, carom_error *error);
// The same for what can be changed later: a motor or limits that are not NULL.
bool check_drive(carom_joint_type type, const carom_motor *motor, const carom_limits *limits, carom_error *error);

// Fills in a joint that has only its bodies, from a valid definition.
void joint_define(JointSet *joints, const BodySet *bodies, uint32_t index, const carom_joint_def *def);

// Changes the motor and the limits, unless they are NULL.
void joint_set_drive(JointSet *joints, uint32_t index, const carom_motor *motor, const carom_limits *limits);

// The definition of the joint in a slot, as it stands.
carom_joint_def joint_definition(const JointSet *joints, const BodySet *bodies, uint32_t index);
carom_joint_type joint_type(const Joint *joint);

// The pose that a joint's frame is relative to. `body` is NONE for the world.
Pose joint_end_pose(const BodySet *bodies, uint32_t body);
