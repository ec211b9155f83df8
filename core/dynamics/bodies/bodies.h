// The state of every rigid body, in parallel arrays by slot. Records hold no pointers and no padding, so that they can
// be copied and hashed as bytes; what is immutable and shared lies apart, in `assets`.
#pragma once

#include <assert.h>

#include "base/bitset.h"
#include "carom/body.h"
#include "shapes/shape.h"

typedef struct {
    Dvec3 center; // of mass
    Quat rotation;
    Vec3 velocity, angular_velocity;
} BodyMotion;

// The centre's displacement in the last tick (`moved`) and its forecast for the next (`ahead`). Each `angular` member
// bounds how far the rotation in that tick moves a point of the surface. All are in metres.
typedef struct {
    Vec3 moved;
    float angular_moved;
    Vec3 ahead;
    float angular_ahead;
} BodyTravel;

enum {
    BODY_DYNAMIC = 1 << 0, // characters too
    BODY_KINEMATIC = 1 << 1,
    BODY_CHARACTER = 1 << 2,
    BODY_SENSOR = 1 << 3,
    BODY_GYROSCOPIC = 1 << 4,     // its inertia changes as it turns
    BODY_HAS_EXTRAS = 1 << 5,     // has a force, a torque, damping or a lock, so the solver must read its settings
    BODY_COMPLIANT = 1 << 6,      // has stiffness or rolling resistance, so contacts must read its settings
    BODY_ON_SOFT_GROUND = 1 << 7, // a character that stood on a soft body in the last tick
    BODY_CONSTRAINED = 1 << 8,    // contacts, joints or soft bodies acted on it in the last tick
    BODY_GROUNDED = 1 << 9,
    BODY_SNAPPED_TO_GROUND = 1 << 10, // a character put on its ground by a shape cast, not a contact
    BODY_GROUND_STATE = BODY_ON_SOFT_GROUND | BODY_GROUNDED | BODY_SNAPPED_TO_GROUND,
};

// What every tick reads, in one cache line.
typedef struct {
    carom_id id; // 0 in a free slot
    uint32_t flags;
    float mass, inverse_mass;  // both 0 unless it is dynamic
    Vec3 inverse_root_inertia; // I^-½ about the principal axes
    float friction, restitution, gravity_scale;
    float radius, inner_radius, margin; // the shape's
    float sleep_time;                   // s for which it has been at rest
    float stretch;        // the strain that its joints' recent load would cause at the world's own substeps
    uint32_t next_asleep; // in the ring of its sleeping island
} BodyTraits;

// What the user set, as given.
typedef struct {
    double density, mass, friction, restitution, rolling_resistance, linear_damping, angular_damping, gravity_scale;
    double stiffness, break_impulse, walk[2], step_height, max_slope;
    Dvec3 force, torque;
    Vec3 pull_force, pull_torque; // of grabs and walking, for one tick
    float carried[2];             // along x and z: the velocity of the ground that a character last stood on
    uint32_t motion, lock, pieces, path_loop;
} BodySettings;

typedef struct {
    Aabb box;        // the fat box: it holds the body now and through the coming tick, with a margin
    Aabb paired_box; // `box` when its pairs were last found; overlapping paired boxes have a contact
    uint32_t group, mask;
    uint32_t first_contact, first_joint; // as edges: twice the slot, plus 1 on the side of b
} BodyAdjacency;

typedef struct {
    atomic_uint references;
    uint32_t count;
    carom_path_key keys[];
} KinematicPath;

typedef struct {
    carom_shape *shape;
    KinematicPath *path;
} BodyAssets;

typedef struct {
    ARRAY(BodyMotion) motions;
    ARRAY(BodyTravel) travels;
    ARRAY(BodyTraits) traits;
    ARRAY(BodySettings) settings;
    ARRAY(BodyAdjacency) adjacency;
    ARRAY(BodyAssets) assets;
    IndexArray free_slots;
    Bitset awake;
    Bitset unpaired; // whose fat box changed since pairs were last found
    Bitset changed;  // moved by the last step, or edited since
    Bitset breakable;
    Bitset steered; // characters, and kinematic bodies on paths
} BodySet;

// Returns a slot whose records are zero.
uint32_t bodies_take_slot(BodySet *bodies);

// Releases its assets too.
void bodies_free_slot(BodySet *bodies, uint32_t body);

void body_assets_retain(BodyAssets assets);
void body_assets_release(BodyAssets assets);

static inline uint32_t body_count(const BodySet *bodies)
{
    return bodies->traits.count - bodies->free_slots.count;
}

static inline const BodyTraits *body_traits_of(const BodySet *bodies, uint32_t body)
{
    assert(body < bodies->traits.count);
    return &bodies->traits.items[body];
}

static inline carom_id body_id(const BodySet *bodies, uint32_t body)
{
    assert(body < bodies->traits.count);
    return bodies->traits.items[body].id;
}

static inline bool body_has(const BodySet *bodies, uint32_t body, uint32_t any_of_flags)
{
    assert(body < bodies->traits.count);
    return bodies->traits.items[body].flags & any_of_flags;
}

static inline const carom_shape *body_shape(const BodySet *bodies, uint32_t body)
{
    assert(body < bodies->traits.count);
    return bodies->assets.items[body].shape;
}

// The pose of the shape's own frame.
Pose body_pose(const BodySet *bodies, uint32_t body);
void set_body_pose(BodySet *bodies, uint32_t body, Pose pose);

// Leaves out what the body's motion or locks do not allow.
void set_body_velocities(BodySet *bodies, uint32_t body, Dvec3 velocity, Dvec3 angular_velocity);

// As CAROM_LOCK bits: a static body has them all, and a character cannot turn.
static inline uint32_t body_lock(const BodySet *bodies, uint32_t body)
{
    const uint32_t turning = CAROM_LOCK_RX | CAROM_LOCK_RY | CAROM_LOCK_RZ;
    if (!body_has(bodies, body, BODY_HAS_EXTRAS))
        return body_has(bodies, body, BODY_DYNAMIC | BODY_KINEMATIC)
                   ? 0
                   : turning | CAROM_LOCK_X | CAROM_LOCK_Y | CAROM_LOCK_Z;
    return bodies->settings.items[body].lock | (body_has(bodies, body, BODY_CHARACTER) ? turning : 0);
}

// 1 on each axis that is free, and 0 on each of the three low bits of `lock`.
static inline Vec3 free_axes(uint32_t lock)
{
    return (Vec3){!(lock & 1), !(lock & 2), !(lock & 4)};
}

static inline Vec3 velocity_at(const BodyMotion *motion, Vec3 from_center)
{
    return vec3_add(motion->velocity, vec3_cross(motion->angular_velocity, from_center));
}

static inline bool is_moving(const BodyMotion *motion)
{
    return vec3_length_squared(motion->velocity) + vec3_length_squared(motion->angular_velocity) > 0;
}
