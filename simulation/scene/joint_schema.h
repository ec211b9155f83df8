// The keys of a joint.
#pragma once

#include "carom/joint.h"
#include "simulation/scene/label.h"

typedef struct {
    Label label;
    carom_joint_def def;
    Reference a, b;
    carom_vector anchor, anchor_b, axis, axis_b;
    bool has_frames, has_anchor, has_anchor_b, has_axis_b;
} JointItem;

extern const Schema joint_schema; // JointItem

extern const KeyType limits_key; // carom_limits; null is none
extern const KeyType motor_key;  // carom_motor; null is none

// Returns an item that would make the joint again in its present state.
JointItem joint_item_of(const carom_world *physics, Label label);
