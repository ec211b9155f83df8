// Whether the definition of a joint is sound.
#pragma once

#include "carom/joint.h"

// Returns whether a definition is sound in itself, and otherwise fills in the error.
bool check_joint(const carom_joint_def *def, carom_error *error);
// The same for what can be changed later: a motor or limits that are not NULL.
bool check_steering(carom_joint_type type, const carom_motor *motor, const carom_limits *limits, carom_error *error);
