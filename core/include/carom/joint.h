// Joints between two bodies, or a body and the world.
#ifndef CAROM_JOINT_H
#define CAROM_JOINT_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef enum {
    CAROM_JOINT_FIXED,
    CAROM_JOINT_BALL,
    CAROM_JOINT_HINGE,
    CAROM_JOINT_SLIDER,
    CAROM_JOINT_DISTANCE,
    CAROM_JOINT_UNIVERSAL, // keeps the x axis of a's frame square to the y axis of b's
    CAROM_JOINT_GEAR,      // its frames are those of the two bodies' hinges
    CAROM_JOINT_PULLEY,
} carom_joint_type;

typedef struct {
    bool enabled;     // false
    double low, high; // rad or m
} carom_limits;

// With no stiffness and no damping it holds `speed`. Otherwise it is a servo, which pushes with
// stiffness (target - position) + damping (speed - rate). All are 0 by default.
typedef struct {
    double speed;     // rad/s or m/s; 0 on a ball
    double max_force; // N, or N·m on a hinge and about each axis of a ball; 0 is no motor
    double target;    // rad or m
    // A ball's target: how a is to turn from its pose at creation, in b's own axes. All zeros is no turn.
    carom_rotation rotation;
    double stiffness; // N/m or N·m/rad
    double damping;   // N·s/m or N·m·s/rad
} carom_motor;

typedef struct {
    carom_id id; // 0 takes the next one
    carom_joint_type type;
    carom_id a, b;               // b is 0 for the world
    carom_pose frame_a, frame_b; // in each body's own frame; the joint's axis is their x; no offset or turn
    bool collide;                // the two bodies still collide; false
    double break_force;          // N; 0, which never breaks
    carom_limits limits;         // of a against b: a hinge's angle, a slider's travel, a ball's twist, a distance; none
    carom_motor motor;           // hinge, slider, ball; none
    double angle;                // rad; hinge: its present angle, roughly, which is used only to count whole turns; 0
    double cone;                 // rad; ball: the greatest swing; negative for none, the default
    double length;               // m; distance, pulley: negative for the present length, the default
    double stiffness;            // N/m; distance: 0, a rigid bar unless it has limits
    double damping;              // N·s/m; distance: 0
    double break_torque;         // N·m, about a's anchor; 0, which never breaks
    double friction;             // N·m, or N on a slider or a distance; 0. Not for a fixed joint, a gear or a pulley.
    double ratio;                // gear: b's rate over a's; pulley: how many times b's side of the rope counts; 1
    carom_vector pulley_a, pulley_b; // m; pulley: where the rope runs from each anchor, in the world; 0
} carom_joint_def;

typedef struct {
    carom_vector force;  // N: on a, in world axes, averaged over the last tick in which it was awake
    carom_vector torque; // N·m: likewise, about a's anchor
    double position;     // rad or m: a hinge's angle, a slider's travel, a ball's twist, or a rope's length; else 0
    double speed;        // its rate
} carom_joint_state;

carom_joint_def carom_joint_defaults(carom_joint_type type);

// Sets the frames from anchors and an axis in world coordinates, for the bodies as they stand. Only a distance joint
// and a pulley have two different anchors. A gear takes each body's hinge instead: the first of which it is a, or else
// b.
carom_status carom_joint_place(const carom_world *world, carom_joint_def *def, carom_vector anchor_a,
                               carom_vector anchor_b, carom_vector axis, carom_error *error);

// For a universal joint. `axis_a` turns with a, and `axis_b`, made square to it, with b.
carom_status carom_joint_place_cross(const carom_world *world, carom_joint_def *def, carom_vector anchor,
                                     carom_vector axis_a, carom_vector axis_b, carom_error *error);

// The reverse of carom_joint_place: a joint's anchors and its axis on a, in world coordinates, for the bodies as they
// stand.
carom_status carom_joint_anchors(const carom_world *world, carom_id id, carom_vector *anchor_a, carom_vector *anchor_b,
                                 carom_vector *axis, carom_error *error);

// Returns 0 on failure, with the world unchanged.
carom_id carom_joint_create(carom_world *world, const carom_joint_def *def, carom_error *error);
carom_status carom_joint_definition(const carom_world *world, carom_id id, carom_joint_def *def);

carom_status carom_joint_get(const carom_world *world, carom_id id, carom_joint_state *state, carom_error *error);

// Gives the joint `def->id` a whole new definition, all or none; even its type and its bodies may change.
carom_status carom_joint_redefine(carom_world *world, const carom_joint_def *def, carom_error *error);

// Changes the motor, the limits or both; NULL leaves one as it is.
carom_status carom_joint_set(carom_world *world, carom_id id, const carom_motor *motor, const carom_limits *limits,
                             carom_error *error);

CAROM_END_DECLARATIONS

#endif
