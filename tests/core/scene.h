// A short way to write rigid scenes. Each test is a process of its own, with one `world`; its suite frees it.
#pragma once

#include <criterion/criterion.h>

#include "base/array.h"
#include "base/random.h"
#include "carom/carom.h"
#include "math/screw.h"

// The macros below list a definition's defaults, and then what the caller puts in their place.
#pragma GCC diagnostic ignored "-Woverride-init"

#define GRAVITY 9.81
#define XYZ(x, y, z) ((Dvec3){x, y, z})
#define AT(x, y, z) .pose.position = XYZ(x, y, z)
#define STATIC .motion = CAROM_MOTION_STATIC
#define KINEMATIC .motion = CAROM_MOTION_KINEMATIC
#define WEIGHTLESS .gravity = {0, 0, 0}
#define RIGID_SUITE(name) TestSuite(name, .fini = end_scene)

#define assert_near(got, want, tolerance)                                                                              \
    do {                                                                                                               \
        double got_value = (got), wanted_value = (want);                                                               \
        cr_assert(fabs(got_value - wanted_value) <= (tolerance), "%s is %g, not %g", #got, got_value, wanted_value);   \
    } while (0)

#define assert_at(got, want, tolerance)                                                                                \
    do {                                                                                                               \
        Dvec3 is = (got), wanted = (want);                                                                             \
        cr_assert(dvec3_distance(is, wanted) <= (tolerance), "%s is (%g, %g, %g), not (%g, %g, %g)", #got, is.x, is.y, \
                  is.z, wanted.x, wanted.y, wanted.z);                                                                 \
    } while (0)

#define assert_below(got, limit)                                                                                       \
    do {                                                                                                               \
        double lower = (got), upper = (limit);                                                                         \
        cr_assert(lower <= upper, "%s is %g, over %s at %g", #got, lower, #limit, upper);                              \
    } while (0)

static carom_world *world;
static ARRAY(carom_shape *) scene_shapes;
static ARRAY(carom_event) events; // of every step since the world began

static inline void end_scene(void)
{
    carom_world_destroy(world);
    array_each (carom_shape *, shape, &scene_shapes)
        carom_shape_release(*shape);
    array_free(&scene_shapes);
    array_free(&events);
}

static inline Dquat turn(Dvec3 axis, double angle)
{
    return rotation_from_vector(dvec3_scale(dvec3_unit(axis), angle));
}

static inline double angle_between(Dquat a, Dquat b)
{
    return dvec3_length(rotation_to_vector(dquat_unit(dquat_multiply(a, dquat_inverse(b)))));
}

static inline Dvec3 random_vector(uint64_t *seed, double reach)
{
    double x = random_between(seed, -reach, reach), y = random_between(seed, -reach, reach);
    return XYZ(x, y, random_between(seed, -reach, reach));
}

static inline Dquat random_rotation(uint64_t *seed)
{
    return rotation_from_vector(random_vector(seed, PI));
}

// Shapes last until the test ends.
static inline carom_shape *shape_from(carom_shape_def def)
{
    carom_error error = {0};
    carom_shape *shape = carom_shape_create(&def, &error);
    cr_assert_not_null(shape, "%s %s", error.path, error.message);
    array_push(&scene_shapes, shape);
    return shape;
}

static inline carom_shape *ball(double radius)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_SPHERE, .radius = radius});
}

static inline carom_shape *block(double x, double y, double z)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_BOX, .size = {x, y, z}});
}

static inline carom_shape *cube(double size)
{
    return block(size, size, size);
}

static inline carom_shape *capsule(double radius, double length)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_CAPSULE, .radius = radius, .length = length});
}

static inline carom_shape *cylinder(double radius, double height)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_CYLINDER, .radius = radius, .height = height});
}

static inline carom_shape *plane(void)
{
    return shape_from((carom_shape_def){.type = CAROM_SHAPE_PLANE});
}

static inline carom_shape *hull_of(const Dvec3 *points, size_t count)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_HULL, .points = points, .point_count = count});
}

static inline carom_shape *compound_of(const carom_part *parts, size_t count)
{
    return shape_from((carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = parts, .part_count = count});
}

static inline carom_part part_at(carom_shape *shape, Dvec3 position)
{
    return (carom_part){shape, .pose = {position, dquat_identity()}};
}

// The solids from CUBE on have flat ends.
typedef enum { BALL, PILL, CUBE, CAN, HULL_CUBE, TWO_HALVES, SOLIDS } SolidKind;

// Each is `size` tall, about its centre.
static inline carom_shape *solid_shape(SolidKind kind, double size)
{
    if (kind == HULL_CUBE) {
        Dvec3 corners[8];
        for (int i = 0; i < 8; i++)
            corners[i] = dvec3_scale(XYZ((i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5), size);
        return hull_of(corners, 8);
    }
    if (kind == TWO_HALVES) {
        carom_shape *half = block(size / 2, size, size);
        return compound_of((carom_part[]){part_at(half, XYZ(-size / 4, 0, 0)), part_at(half, XYZ(size / 4, 0, 0))}, 2);
    }
    if (kind == BALL || kind == PILL)
        return kind == BALL ? ball(size / 2) : capsule(size / 4, size / 2);
    return kind == CUBE ? cube(size) : cylinder(size / 2, size);
}

static inline void start_from(carom_world_def def)
{
    carom_world_destroy(world);
    world = carom_world_create(&def, NULL);
    cr_assert_not_null(world);
    events.count = 0;
}

// Replaces the world with an empty one.
#define start(...)                                                                                                     \
    start_from((carom_world_def){.gravity = {0, -GRAVITY, 0},                                                          \
                                 .rate = 60,                                                                           \
                                 .substeps = 4,                                                                        \
                                 .bounce_threshold = 1,                                                                \
                                 .sleep = true,                                                                        \
                                 .bounds = {{-1e5, -1e5, -1e5}, {1e5, 1e5, 1e5}},                                      \
                                 .next_id = 1,                                                                         \
                                 __VA_ARGS__})

#define BODY(...)                                                                                                      \
    ((carom_body_def){.pose.rotation = {0, 0, 0, 1},                                                                   \
                      .density = 1000,                                                                                 \
                      .friction = 0.5,                                                                                 \
                      .gravity_scale = 1,                                                                              \
                      .group = 1,                                                                                      \
                      .mask = UINT32_MAX,                                                                              \
                      .step_height = 0.3,                                                                              \
                      .max_slope = 0.8,                                                                                \
                      .pieces = 12,                                                                                    \
                      .speed = 4,                                                                                      \
                      .jump_speed = -1,                                                                                \
                      .air_control = 0.25,                                                                             \
                      __VA_ARGS__})

static inline carom_id spawn_from(carom_body_def def)
{
    carom_error error = {0};
    carom_id id = carom_body_create(world, &def, &error);
    cr_assert_neq(id, 0, "%s %s", error.path, error.message);
    return id;
}

#define spawn(its_shape, ...) spawn_from(BODY(.shape = (its_shape), __VA_ARGS__))
#define spawn_floor(...) spawn(plane(), STATIC, __VA_ARGS__)
#define set_body(id, fields, ...) cr_assert_eq(carom_body_set(world, id, fields, &BODY(__VA_ARGS__), NULL), CAROM_OK)

static inline carom_id join_from(carom_joint_def def, Dvec3 anchor_a, Dvec3 anchor_b, Dvec3 axis)
{
    carom_error error = {0};
    cr_assert_eq(carom_joint_place(world, &def, anchor_a, anchor_b, axis, &error), CAROM_OK, "%s", error.message);
    carom_id id = carom_joint_create(world, &def, &error);
    cr_assert_neq(id, 0, "%s %s", error.path, error.message);
    return id;
}

#define JOINT(its_type, ...) ((carom_joint_def){.type = (its_type), .cone = -1, .length = -1, .ratio = 1, __VA_ARGS__})
#define join(type, anchor, axis, ...) join_from(JOINT(type, __VA_ARGS__), anchor, anchor, axis)
#define tie(anchor_a, anchor_b, ...)                                                                                   \
    join_from(JOINT(CAROM_JOINT_DISTANCE, __VA_ARGS__), anchor_a, anchor_b, XYZ(1, 0, 0))

static inline void step(void)
{
    if (carom_world_step(world, NULL) != CAROM_OK)
        cr_assert_fail("a step failed");
    size_t count;
    const carom_event *latest = carom_world_events(world, &count);
    for (size_t i = 0; i < count; i++)
        array_push(&events, latest[i]);
}

// Runs the statement that follows after every step.
#define during(seconds)                                                                                                \
    for (long ticks_left = lround((seconds)*carom_world_definition(world).rate); ticks_left-- > 0 && (step(), true);)

static inline void run(double seconds)
{
    during (seconds)
        continue;
}

static inline carom_body_state state(carom_id id)
{
    carom_body_state found;
    if (carom_body_get(world, id, &found) != CAROM_OK)
        cr_assert_fail("body %u is gone", id);
    return found;
}

static inline Dvec3 position(carom_id id)
{
    return state(id).pose.position;
}

static inline Dquat rotation(carom_id id)
{
    return state(id).pose.rotation;
}

static inline Dvec3 velocity(carom_id id)
{
    return state(id).velocity;
}

static inline Dvec3 spin(carom_id id)
{
    return state(id).angular_velocity;
}

static inline double speed(carom_id id)
{
    return dvec3_length(velocity(id));
}

// Runs the world, and returns the greatest height that a body had after any step.
static inline double highest(carom_id id, double seconds)
{
    double height = -INFINITY;
    during (seconds)
        height = maxd(height, position(id).y);
    return height;
}

static inline uint32_t count_events(carom_event_type type)
{
    uint32_t count = 0;
    array_each (const carom_event, event, &events)
        count += event->type == type;
    return count;
}
