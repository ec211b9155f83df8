// The state of every rigid body, in parallel arrays by slot. Records hold no pointers and no padding, so that they can
// be copied and hashed as bytes; what is immutable and shared lies apart, in `assets`.
#pragma once

#include <assert.h>

#include "base/bitset.h"
#include "base/block_stamps.h"
#include "carom/body.h"
#include "dynamics/bodies/vehicle_definition.h"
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
    BODY_SENSOR = 1 << 3,         // all of it, so it pushes nothing
    BODY_GYROSCOPIC = 1 << 4,     // its inertia changes as it turns
    BODY_HAS_EXTRAS = 1 << 5,     // has a force, a torque, damping or a lock, so the solver must read its settings
    BODY_COMPLIANT = 1 << 6,      // has stiffness, rolling resistance or a belt, so contacts must read its settings
    BODY_ON_SOFT_GROUND = 1 << 7, // a character that stood on a soft body in the last tick
    BODY_CONSTRAINED = 1 << 8,    // contacts, joints or soft bodies acted on it in the last tick
    BODY_GROUNDED = 1 << 9,
    BODY_SNAPPED_TO_GROUND = 1 << 10, // a character put on its ground by a shape cast, not a contact
    BODY_WATER = 1 << 16,             // a sensor too
    BODY_SENSES = 1 << 17,            // it is a sensor, or some of its parts are
    BODY_SECTIONED = 1 << 18,         // its parts differ in material. Its traits and its filter then cover them all.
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
    float unused;
    uint32_t next_asleep; // in the ring of its sleeping island
} BodyTraits;

// What a character remembers of its motion (character/gait.h). The first three are level.
typedef struct {
    Vec3 carried;       // the velocity of the ground that it last stood on
    Vec3 stride;        // what its legs add to that
    Vec3 slide;         // what slopes have made of its fall since it last stood
    Vec3 planned;       // the velocity with which it began the last tick
    Vec3 soft_velocity; // of the soft body under it
    float soft_friction;
    uint32_t has_stride; // not if it is new or its velocity was set: the stride is then guessed from its walk
} Gait;

// What the user set, as given.
typedef struct {
    double density, mass, friction, restitution, rolling_resistance, linear_damping, angular_damping, gravity_scale;
    double stiffness, break_impulse, walk[2], step_height, max_slope;
    double speed, jump_speed, acceleration, air_control, move_force, throttle, steer, brake;
    Dvec3 force, torque;
    Vec3 pull_force, pull_torque; // of grabs, walking, water and local forces, for one tick
    Gait gait;
    Vec3 move; // of the last input, for a body with a move_force
    uint32_t motion, lock, pieces, path_loop;
    carom_id striker;   // of a breakable body: what hit it hardest in the last tick, or 0
    float struck;       // N·s: how hard
    Vec3 crack;         // in its centred frame: where it broke, if it waits for its turn to shatter
    float crack_energy; // J, and over 0 while it waits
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

// More of what the user set, which so few bodies have that it is kept out of their settings.
typedef struct {
    atomic_uint references;
    Dvec3 inertia[3], center_of_mass, surface_velocity, local_force, local_torque;
    carom_water water;
    Material material;       // as given, for the parts that have none of their own
    carom_shape *soft_shape; // retained: the sections that soft bodies meet, or NULL
    bool has_center_of_mass;
} BodyOptions;

typedef struct {
    carom_shape *shape; // with the body's centre of mass and inertia: the given one, or one rebalanced from it
    KinematicPath *path;
    VehicleModel *vehicle;
    BodyOptions *options; // NULL if it has none of them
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
    Bitset steered;     // characters, kinematic bodies on paths, and bodies with a move_force
    Bitset forcing;     // water, conveyors, and dynamic bodies with local forces
    BlockStamps stamps; // touched by every write to a body that is not awake: see snapshot/stale_blocks.h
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

static inline bool body_is_jointed(const BodySet *bodies, uint32_t body)
{
    return body_has(bodies, body, BODY_DYNAMIC) && bodies->adjacency.items[body].first_joint != NONE;
}

static inline const carom_shape *body_shape(const BodySet *bodies, uint32_t body)
{
    assert(body < bodies->traits.count);
    return bodies->assets.items[body].shape;
}

// The shape of its definition.
static inline carom_shape *body_given_shape(const BodySet *bodies, uint32_t body)
{
    carom_shape *shape = bodies->assets.items[body].shape;
    return shape->original ? shape->original : shape;
}

// A set of like parts of a body, or all of a body whose parts do not differ. It has the body's centred frame.
typedef struct {
    const carom_shape *shape;
    Material material;
} BodySection;

static inline uint32_t body_section_count(const BodySet *bodies, uint32_t body)
{
    return body_has(bodies, body, BODY_SECTIONED) ? body_shape(bodies, body)->section_count : 1;
}

BodySection body_section(const BodySet *bodies, uint32_t body, uint32_t index);

// Soft bodies are in group 1, and have every bit of their mask.
static inline bool meets_soft_bodies(Material material)
{
    return !material.sensor && filters_pass(material, (Material){.group = 1, .mask = UINT32_MAX});
}

// What they collide with, or NULL.
const carom_shape *body_soft_shape(const BodySet *bodies, uint32_t body);

// In world axes.
static inline Vec3 body_surface_velocity(const BodySet *bodies, uint32_t body)
{
    const BodyOptions *options = bodies->assets.items[body].options;
    return options ? quat_rotate(bodies->motions.items[body].rotation, narrow(options->surface_velocity)) : (Vec3){0};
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
