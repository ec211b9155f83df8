// Making, reading and steering joints.
#include "base/error.h"
#include "world/world.h"

static carom_status find_ends(const carom_world *world, const carom_joint_def *def, uint32_t *a, uint32_t *b,
                              carom_error *error)
{
    *a = find_body(world, def->a, "a", error);
    *b = def->b && *a != NONE ? find_body(world, def->b, "b", error) : NONE;
    if (*a == NONE || (def->b && *b == NONE))
        return CAROM_ERROR_NOT_FOUND;
    return *a == *b ? error_set(error, CAROM_ERROR_INVALID, "b", "must be another body than a") : CAROM_OK;
}

static Pose pose_of_end(const carom_world *world, uint32_t body)
{
    return body == NONE ? pose_identity() : body_pose(&world->bodies, body);
}

carom_status carom_joint_place(const carom_world *world, carom_joint_def *def, carom_vector anchor_a,
                               carom_vector anchor_b, carom_vector axis, carom_error *error)
{
    uint32_t a, b;
    carom_status status = find_ends(world, def, &a, &b, error);
    if (status != CAROM_OK)
        return status;
    if (!check_vector(anchor_a, MAX_POSITION, "anchor", error) ||
        !check_vector(anchor_b, MAX_POSITION, "anchor_b", error) || !check_vector(axis, MAX_FORCE, "axis", error))
        return CAROM_ERROR_INVALID;
    if (dvec3_length_squared(axis) < 1e-24)
        return error_set(error, CAROM_ERROR_INVALID, "axis", "must not be zero");
    Dquat rotation = rotation_between(dvec3_axis(0), dvec3_unit(axis));
    def->frame_a = pose_relative(pose_of_end(world, a), (Pose){anchor_a, rotation});
    def->frame_b = pose_relative(pose_of_end(world, b), (Pose){anchor_b, rotation});
    return CAROM_OK;
}

static const carom_joint_type types[] = {
    [CONSTRAINT_BALL] = CAROM_JOINT_BALL,       [CONSTRAINT_LIMITED_BALL] = CAROM_JOINT_BALL,
    [CONSTRAINT_FIXED] = CAROM_JOINT_FIXED,     [CONSTRAINT_HINGE] = CAROM_JOINT_HINGE,
    [CONSTRAINT_SLIDER] = CAROM_JOINT_SLIDER,   [CONSTRAINT_BAR] = CAROM_JOINT_DISTANCE,
    [CONSTRAINT_SPRING] = CAROM_JOINT_DISTANCE,
};

static ConstraintKind kind_of(carom_joint_type type, const JointSettings *given, bool limited)
{
    if (type == CAROM_JOINT_BALL)
        return limited || given->cone >= 0 ? CONSTRAINT_LIMITED_BALL : CONSTRAINT_BALL;
    if (type == CAROM_JOINT_DISTANCE)
        return given->stiffness > 0 ? CONSTRAINT_SPRING : CONSTRAINT_BAR;
    return type == CAROM_JOINT_FIXED   ? CONSTRAINT_FIXED
           : type == CAROM_JOINT_HINGE ? CONSTRAINT_HINGE
                                       : CONSTRAINT_SLIDER;
}

// Either of `motor` and `limits` may be NULL.
static void steer_joint(carom_world *world, uint32_t index, carom_joint_type type, const carom_motor *motor,
                        const carom_limits *limits)
{
    Joint *constraint = &world->joints.records.items[index];
    JointSettings *given = &world->joints.settings.items[index];
    if (motor) {
        constraint->speed = (float)(given->speed = motor->speed);
        constraint->max_force = (float)(given->max_force = motor->max_force);
        constraint->flags =
            (constraint->flags & ~JOINT_RUNNING) | (motor->speed != 0 && motor->max_force > 0 ? JOINT_RUNNING : 0);
    }
    if (limits) {
        given->low = limits->enabled ? limits->low : 0;
        given->high = limits->enabled ? limits->high : 0;
        constraint->low = limits->enabled ? (float)limits->low : -UNLIMITED;
        constraint->high = limits->enabled ? (float)limits->high : UNLIMITED;
        constraint->flags = (constraint->flags & ~JOINT_LIMITED) | (limits->enabled ? JOINT_LIMITED : 0);
    }
    constraint->kind = kind_of(type, given, constraint->flags & JOINT_LIMITED);
    wake_body(world, constraint->a);
    wake_body(world, constraint->b);
}

static JointFrame frame_of(const BodySet *bodies, uint32_t body, Pose frame)
{
    Dvec3 anchor = body == NONE ? (Dvec3){0} : dvec3_sub(frame.position, body_shape(bodies, body)->mass.center);
    return (JointFrame){.anchor = narrow(anchor), .rotation = narrow_rotation(dquat_unit(frame.rotation))};
}

// What a stretch is measured against: the size of the smaller body, or the joint's own span if that is more.
static float joint_size(const BodySet *bodies, const Joint *constraint)
{
    float size = body_traits_of(bodies, constraint->a)->radius;
    if (constraint->b != NONE)
        size = minf(size, body_traits_of(bodies, constraint->b)->radius);
    return maxf(2 * size, constraint->length + 2 * minf(vec3_length(constraint->frame_a.anchor),
                                                        vec3_length(constraint->frame_b.anchor)));
}

typedef struct {
    carom_world *world;
    const carom_joint_def *def;
    uint32_t a, b;
    carom_error *error;
    carom_id id;
} JointRequest;

static double length_of(const JointRequest *request)
{
    const carom_joint_def *def = request->def;
    if (def->type != CAROM_JOINT_DISTANCE || def->length >= 0)
        return def->type == CAROM_JOINT_DISTANCE ? def->length : 0;
    return dvec3_distance(pose_apply(pose_of_end(request->world, request->a), def->frame_a.position),
                          pose_apply(pose_of_end(request->world, request->b), def->frame_b.position));
}

static carom_status create_joint(void *context)
{
    JointRequest *request = context;
    carom_world *world = request->world;
    const carom_joint_def *def = request->def;
    carom_status status = id_map_reserve(&world->ids, def->id, request->error);
    if (status != CAROM_OK)
        return status;
    uint32_t index = joints_add(&world->joints, &world->bodies, request->a, request->b);
    JointSettings *given = &world->joints.settings.items[index];
    *given = (JointSettings){.frame_a = def->frame_a,
                             .frame_b = def->frame_b,
                             .break_force = def->break_force,
                             .cone = def->cone,
                             .length = length_of(request),
                             .stiffness = def->stiffness,
                             .damping = def->damping};
    Joint *constraint = &world->joints.records.items[index];
    constraint->id = request->id = id_map_add(&world->ids, def->id, CAROM_KIND_JOINT, index);
    constraint->frame_a = frame_of(&world->bodies, request->a, def->frame_a);
    constraint->frame_b = frame_of(&world->bodies, request->b, def->frame_b);
    constraint->cone = def->cone >= 0 ? (float)def->cone : UNLIMITED;
    constraint->length = (float)given->length;
    constraint->stiffness = (float)def->stiffness;
    constraint->damping = (float)def->damping;
    constraint->angle = (float)def->angle;
    constraint->frame_a.inverse_size = 1 / joint_size(&world->bodies, constraint);
    constraint->flags = (def->collide ? JOINT_COLLIDES : 0) | (def->break_force > 0 ? JOINT_BREAKABLE : 0);
    steer_joint(world, index, def->type, &def->motor, &def->limits);
    const Bitset *awake = &world->bodies.awake;
    bitset_put(&world->joints.awake, index,
               bitset_has(awake, constraint->a) || (constraint->b != NONE && bitset_has(awake, constraint->b)));
    review_joined(world, constraint->a, constraint->b);
    return CAROM_OK;
}

carom_id carom_joint_create(carom_world *world, const carom_joint_def *def, carom_error *error)
{
    JointRequest request = {.world = world, .def = def, .error = error};
    if (find_ends(world, def, &request.a, &request.b, error) == CAROM_OK && check_joint(def, error))
        guarded(create_joint, &request, error);
    return request.id;
}

carom_joint_def joint_definition(const carom_world *world, uint32_t index)
{
    const Joint *constraint = &world->joints.records.items[index];
    const JointSettings *given = &world->joints.settings.items[index];
    return (carom_joint_def){.id = constraint->id,
                             .type = types[constraint->kind],
                             .a = body_id(world, constraint->a),
                             .b = constraint->b == NONE ? 0 : body_id(world, constraint->b),
                             .frame_a = given->frame_a,
                             .frame_b = given->frame_b,
                             .collide = constraint->flags & JOINT_COLLIDES,
                             .break_force = given->break_force,
                             .limits = {constraint->flags & JOINT_LIMITED, given->low, given->high},
                             .motor = {given->speed, given->max_force},
                             .angle = clampd(constraint->angle, -1e7, 1e7),
                             .cone = given->cone,
                             .length = given->length,
                             .stiffness = given->stiffness,
                             .damping = given->damping};
}

carom_status carom_joint_definition(const carom_world *world, carom_id id, carom_joint_def *def)
{
    uint32_t index = id_map_find(&world->ids, id, CAROM_KIND_JOINT);
    if (index == NONE)
        return CAROM_ERROR_NOT_FOUND;
    *def = joint_definition(world, index);
    return CAROM_OK;
}

typedef struct {
    carom_world *world;
    uint32_t index;
    const carom_motor *motor;
    const carom_limits *limits;
} JointChange;

static carom_status change_joint(void *context)
{
    const JointChange *change = context;
    steer_joint(change->world, change->index, types[change->world->joints.records.items[change->index].kind],
                change->motor, change->limits);
    return CAROM_OK;
}

carom_status carom_joint_set(carom_world *world, carom_id id, const carom_motor *motor, const carom_limits *limits,
                             carom_error *error)
{
    uint32_t index = id_map_find(&world->ids, id, CAROM_KIND_JOINT);
    if (index == NONE)
        return error_set(error, CAROM_ERROR_NOT_FOUND, "joint", "there is no joint with the id %u", id);
    if (!check_steering(types[world->joints.records.items[index].kind], motor, limits, error))
        return CAROM_ERROR_INVALID;
    return guarded(change_joint, &(JointChange){world, index, motor, limits}, error);
}
