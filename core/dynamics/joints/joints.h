// The state of every joint.
#pragma once

#include "carom/joint.h"
#include "dynamics/bodies/bodies.h"
#include "dynamics/bodies/edges.h"

// Constraints of one kind share a kernel. The joint kinds' rows are in dynamics/solver/kernels/joint_rows.h.
typedef enum {
    CONSTRAINT_BALL,
    CONSTRAINT_LIMITED_BALL,
    CONSTRAINT_FIXED,
    CONSTRAINT_HINGE,
    CONSTRAINT_SLIDER,
    CONSTRAINT_BAR,       // a rigid distance joint
    CONSTRAINT_SPRING,    // a distance joint with a stiffness
    CONSTRAINT_ONE_POINT, // contacts from here on; a new kind of joint goes just before this
    CONSTRAINT_TWO_POINTS,
    CONSTRAINT_FOUR_POINTS,
    CONSTRAINT_COMPLIANT,
    CONSTRAINT_KINDS,
} ConstraintKind;

static inline bool is_joint_kind(uint32_t kind)
{
    return kind < CONSTRAINT_ONE_POINT;
}

#define UNLIMITED 1e15f // a limit that is never reached

typedef struct {
    Vec3 anchor;        // from the body's centre, in its axes; zero for the world
    float inverse_size; // of the joint's smaller body
    Quat rotation;
} JointFrame;

// The forces on a free row: of its motor or spring, and of each limit.
typedef struct {
    float drive, lower, upper;
} AxisForces;

// What the kernels read and write, as six rows of eight floats.
typedef struct {
    _Alignas(32) JointFrame frame_a;
    JointFrame frame_b;

    float low, high, speed, max_force, cone, length, stiffness, damping;

    float forces[6]; // on its locked rows
    float angle;     // of twist, counting whole turns
    float unused;

    AxisForces axes[2];
    float also_unused[2];

    Vec3 impulse; // on a, over the last tick
    uint32_t kind;
    uint32_t a, b; // b is NONE for the world
    uint32_t flags;
    carom_id id; // 0 in a free slot
} Joint;

enum {
    JOINT_COLLIDES = 1 << 0,
    JOINT_LIMITED = 1 << 1,
    JOINT_BREAKABLE = 1 << 2,
    JOINT_RUNNING = 1 << 3
}; // RUNNING: its motor is on

// What the user set, as given.
typedef struct {
    Pose frame_a, frame_b;
    double break_force, low, high, speed, max_force, cone, length, stiffness, damping;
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
