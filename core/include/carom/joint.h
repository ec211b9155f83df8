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
} carom_joint_type;

typedef struct {
    bool enabled;
    double low, high;
} carom_limits;

typedef struct {
    double speed;     // rad/s or m/s
    double max_force; // a torque on a hinge; 0 is no motor
} carom_motor;

typedef struct {
    carom_id id; // 0 takes the next one
    carom_joint_type type;
    carom_id a, b;               // b is 0 for the world
    carom_pose frame_a, frame_b; // in each body's own frame; the joint's axis is their x
    bool collide;
    double break_force;  // N; 0 never breaks
    carom_limits limits; // of a against b: a hinge's angle, a slider's travel, a ball's twist
    carom_motor motor;   // hinge, slider
    double angle;        // hinge: its present angle, roughly; used only to count whole turns
    double cone;         // ball: greatest swing; negative for none
    double length;       // distance: negative for the anchors' present distance
    double stiffness;    // distance: N/m; 0 is a rigid bar
    double damping;      // distance: N·s/m
} carom_joint_def;

carom_joint_def carom_joint_defaults(carom_joint_type type);

// Sets the frames from anchors and an axis in world coordinates, for the bodies as they stand. Only a distance joint
// has two different anchors.
carom_status carom_joint_place(const carom_world *world, carom_joint_def *def, carom_vector anchor_a,
                               carom_vector anchor_b, carom_vector axis, carom_error *error);

// Returns 0 on failure, with the world unchanged.
carom_id carom_joint_create(carom_world *world, const carom_joint_def *def, carom_error *error);
carom_status carom_joint_definition(const carom_world *world, carom_id id, carom_joint_def *def);

// Changes the motor, the limits or both; NULL leaves one as it is.
carom_status carom_joint_set(carom_world *world, carom_id id, const carom_motor *motor, const carom_limits *limits,
                             carom_error *error);

CAROM_END_DECLARATIONS

#endif
