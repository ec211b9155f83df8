// The keys of a joint.
#pragma once

#include "carom/joint.h"
#include "protocol/scene/label.h"

typedef struct {
    label label;
    carom_joint_def def;
    reference a, b;
    carom_vector anchor, anchor_b, axis;
    bool has_frames, has_anchor, has_anchor_b;
} joint_item;

extern const form joint_form; // joint_item

extern const key_type limits_key; // carom_limits; null is none
extern const key_type motor_key;  // carom_motor, with NaN for what is left out; null is none

// The item that makes the joint as it stands.
joint_item joint_item_of(const carom_world *physics, label tag);
