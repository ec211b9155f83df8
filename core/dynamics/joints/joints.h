// The state of every joint.
//
// A joint's type gives it coordinates: scalar measures of body a against body b, such as a gap along an axis or an
// angle. What the joint does is a list of rows, each of which locks, limits or drives one coordinate. The solver knows
// only the rows. Each type's coordinates are in dynamics/solver/kernels/joint_coordinates.c, and its rows in rows.c.
#pragma once

#include "carom/joint.h"
#include "dynamics/bodies/bodies.h"
#include "dynamics/bodies/edges.h"

#define UNLIMITED 1e15f // a limit that is never reached

enum { MAX_JOINT_COORDINATES = 8, MAX_JOINT_ROWS = 11 };

// A ball's coordinates after its gap: the twist, the swing, and three of the rotation from its motor's target.
enum { BALL_TWIST = 3, BALL_SWING, BALL_ROTATION };

typedef enum {
    ROLE_LOCK,  // holds the coordinate at `low`
    ROLE_LIMIT, // keeps it between `low` and `high`
    ROLE_DRIVE, // pushes it with stiffness (low - C) + damping (speed - Ċ)
} RowRole;

typedef struct {
    uint8_t coordinate, role;
} RowLayout;

// Joints with the same layout are solved by the same instructions.
typedef struct {
    uint8_t type; // a carom_joint_type
    uint8_t row_count;
    uint8_t linear_coordinates; // a bit for each that is a length, and not an angle
    uint8_t is_breakable;
    RowLayout rows[MAX_JOINT_ROWS + 1];
} JointLayout;

// Forces are torques on a row whose coordinate is an angle.
typedef struct {
    float low, high;
    float speed, stiffness, damping; // a motor has the damping UNLIMITED
    float max_force;                 // at any instant
    float break_force;               // on average over a tick
    float force;                     // in the last substep, for the warm start
} JointRow;

typedef struct {
    Vec3 anchor; // from the body's centre, in its axes; zero for the world
    float size;  // m: what the joint's errors are measured against
    Quat rotation;
} JointFrame;

// The kernels read all before `a` in rows of eight floats.
typedef struct {
    _Alignas(32) JointFrame frame_a;
    JointFrame frame_b;

    Vec3 force;    // on a, averaged over the last tick
    float angle;   // of twist, counting whole turns
    Vec3 torque;   // likewise, about a's anchor
    float tension; // N: what the solver last floored the inertia of its bodies for

    Quat target;   // of a ball's motor: what a's frame is to be, in b's axes
    float ratio;   // of a gear or a pulley
    float torsion; // N·m: as `tension`
    float unused[2];

    JointRow rows[MAX_JOINT_ROWS];

    uint32_t a, b; // b is NONE for the world
    carom_id id;   // 0 in a free slot
    JointLayout layout;
    uint32_t padding[6]; // named, so that it is zero in the hash
} Joint;

_Static_assert(offsetof(Joint, padding) + sizeof(uint32_t[6]) == sizeof(Joint), "a joint has no other padding");

// What the user set, as given.
typedef struct {
    Pose frame_a, frame_b;
    Dvec3 pulleys[2];
    carom_motor motor;
    double break_force, break_torque, low, high, cone, length, stiffness, damping, friction, ratio;
    uint32_t collides, is_limited;
} JointSettings;

typedef struct {
    ARRAY(Joint) records;
    ARRAY(JointSettings) settings;
    EdgeArray edges;
    IndexArray free_slots;
    Bitset awake; // has an awake body
} JointSet;

// Returns the slot of a joint that is zero but for its bodies.
uint32_t joints_add(JointSet *joints, BodySet *bodies, uint32_t a, uint32_t b);
void joints_remove(JointSet *joints, BodySet *bodies, uint32_t index);

// Whether a joint between the two turns their collision off.
bool joints_disable_collision(const JointSet *joints, const BodySet *bodies, uint32_t one, uint32_t other);

static inline bool row_is_linear(const JointLayout *layout, uint32_t row)
{
    assert(row < layout->row_count);
    return layout->linear_coordinates >> layout->rows[row].coordinate & 1;
}

// Its drives come last.
static inline bool has_ball_drives(const JointLayout *layout)
{
    return layout->type == CAROM_JOINT_BALL && layout->rows[layout->row_count - 1].coordinate >= BALL_ROTATION;
}

// The body at the other end of an edge, or NONE for the world.
static inline uint32_t joint_partner(const JointSet *joints, uint32_t at)
{
    assert(at / 2 < joints->records.count);
    const Joint *joint = &joints->records.items[at / 2];
    return at % 2 ? joint->a : joint->b;
}

// b's centre, or the anchor in the world.
static inline Dvec3 joint_base(const JointSet *joints, const BodySet *bodies, uint32_t index)
{
    uint32_t b = joints->records.items[index].b;
    return b == NONE ? joints->settings.items[index].frame_b.position : bodies->motions.items[b].center;
}
