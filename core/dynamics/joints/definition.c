// A joint's definition: its defaults and its checks.
#include "dynamics/bodies/definition.h"
#include "base/error.h"
#include "dynamics/joints/definition.h"
#include "dynamics/joints/joints.h"

carom_joint_def carom_joint_defaults(carom_joint_type type)
{
    return (carom_joint_def){
        .type = type, .frame_a = pose_identity(), .frame_b = pose_identity(), .cone = -1, .length = -1};
}

bool check_drive(carom_joint_type type, const carom_motor *motor, const carom_limits *limits, carom_error *error)
{
    bool has_axis = type == CAROM_JOINT_HINGE || type == CAROM_JOINT_SLIDER;
    if (motor && motor->max_force != 0 && !has_axis)
        return fail(error, CAROM_ERROR_INVALID, "motor", "is only for a hinge or a slider");
    if (motor && !(check_range(motor->speed, -MAX_SPEED, MAX_SPEED, "motor.speed", error) &&
                   check_range(motor->max_force, 0, MAX_FORCE, "motor.max_force", error)))
        return false;
    if (!limits || !limits->enabled)
        return true;
    const char *path = type == CAROM_JOINT_BALL ? "twist" : "limits";
    if (!has_axis && type != CAROM_JOINT_BALL)
        return fail(error, CAROM_ERROR_INVALID, path, "are only for a hinge, a slider or a ball");
    return check_range(limits->low, -MAX_POSITION, MAX_POSITION, path, error) &&
           check_range(limits->high, limits->low, MAX_POSITION, path, error);
}

static bool check_frame(Pose frame, const char *path, carom_error *error)
{
    if (check_pose(frame, MAX_POSITION, error))
        return true;
    error_within(error, "%s", path);
    return false;
}

bool check_joint(const carom_joint_def *def, carom_error *error)
{
    return check_range(def->type, CAROM_JOINT_FIXED, CAROM_JOINT_DISTANCE, "type", error) &&
           check_frame(def->frame_a, "frame_a", error) && check_frame(def->frame_b, "frame_b", error) &&
           check_drive(def->type, &def->motor, &def->limits, error) &&
           check_range(def->break_force, 0, MAX_FORCE, "break_force", error) &&
           check_range(def->angle, -1e7, 1e7, "angle", error) && check_range(def->cone, -DBL_MAX, PI, "cone", error) &&
           check_range(def->length, -DBL_MAX, MAX_POSITION, "length", error) &&
           check_range(def->stiffness, 0, MAX_FORCE, "stiffness", error) &&
           check_range(def->damping, 0, MAX_FORCE, "damping", error);
}

static const carom_joint_type joint_types[] = {
    [CONSTRAINT_BALL] = CAROM_JOINT_BALL,       [CONSTRAINT_LIMITED_BALL] = CAROM_JOINT_BALL,
    [CONSTRAINT_FIXED] = CAROM_JOINT_FIXED,     [CONSTRAINT_HINGE] = CAROM_JOINT_HINGE,
    [CONSTRAINT_SLIDER] = CAROM_JOINT_SLIDER,   [CONSTRAINT_BAR] = CAROM_JOINT_DISTANCE,
    [CONSTRAINT_SPRING] = CAROM_JOINT_DISTANCE,
};

static ConstraintKind kind_of(carom_joint_type type, const JointSettings *settings, bool limited)
{
    if (type == CAROM_JOINT_BALL)
        return limited || settings->cone >= 0 ? CONSTRAINT_LIMITED_BALL : CONSTRAINT_BALL;
    if (type == CAROM_JOINT_DISTANCE)
        return settings->stiffness > 0 ? CONSTRAINT_SPRING : CONSTRAINT_BAR;
    return type == CAROM_JOINT_FIXED   ? CONSTRAINT_FIXED
           : type == CAROM_JOINT_HINGE ? CONSTRAINT_HINGE
                                       : CONSTRAINT_SLIDER;
}

// Either of `motor` and `limits` may be NULL.
static void set_drive(JointSet *joints, uint32_t index, carom_joint_type type, const carom_motor *motor,
                      const carom_limits *limits)
{
    Joint *joint = &joints->records.items[index];
    JointSettings *settings = &joints->settings.items[index];
    if (motor) {
        joint->speed = (float)(settings->speed = motor->speed);
        joint->max_force = (float)(settings->max_force = motor->max_force);
        joint->flags =
            (joint->flags & ~JOINT_RUNNING) | (motor->speed != 0 && motor->max_force > 0 ? JOINT_RUNNING : 0);
    }
    if (limits) {
        settings->low = limits->enabled ? limits->low : 0;
        settings->high = limits->enabled ? limits->high : 0;
        joint->low = limits->enabled ? (float)limits->low : -UNLIMITED;
        joint->high = limits->enabled ? (float)limits->high : UNLIMITED;
        joint->flags = (joint->flags & ~JOINT_LIMITED) | (limits->enabled ? JOINT_LIMITED : 0);
    }
    joint->kind = kind_of(type, settings, joint->flags & JOINT_LIMITED);
}

static JointFrame frame_of(const BodySet *bodies, uint32_t body, Pose frame)
{
    Dvec3 anchor = body == NONE ? (Dvec3){0} : dvec3_sub(frame.position, body_shape(bodies, body)->mass.center);
    return (JointFrame){.anchor = narrow(anchor), .rotation = narrow_rotation(dquat_unit(frame.rotation))};
}

// What a stretch is measured against: the size of the smaller body, or the joint's own span if that is more.
static float joint_size(const BodySet *bodies, const Joint *joint)
{
    float size = body_traits_of(bodies, joint->a)->radius;
    if (joint->b != NONE)
        size = minf(size, body_traits_of(bodies, joint->b)->radius);
    return maxf(2 * size,
                joint->length + 2 * minf(vec3_length(joint->frame_a.anchor), vec3_length(joint->frame_b.anchor)));
}

Pose joint_end_pose(const BodySet *bodies, uint32_t body)
{
    return body == NONE ? pose_identity() : body_pose(bodies, body);
}

carom_joint_def joint_definition(const JointSet *joints, const BodySet *bodies, uint32_t index)
{
    assert(joints->records.items[index].id);
    const Joint *joint = &joints->records.items[index];
    const JointSettings *settings = &joints->settings.items[index];
    return (carom_joint_def){.id = joint->id,
                             .type = joint_types[joint->kind],
                             .a = body_id(bodies, joint->a),
                             .b = joint->b == NONE ? 0 : body_id(bodies, joint->b),
                             .frame_a = settings->frame_a,
                             .frame_b = settings->frame_b,
                             .collide = joint->flags & JOINT_COLLIDES,
                             .break_force = settings->break_force,
                             .limits = {joint->flags & JOINT_LIMITED, settings->low, settings->high},
                             .motor = {settings->speed, settings->max_force},
                             .angle = clampd(joint->angle, -1e7, 1e7),
                             .cone = settings->cone,
                             .length = settings->length,
                             .stiffness = settings->stiffness,
                             .damping = settings->damping};
}

static double rest_length(const BodySet *bodies, const Joint *joint, const carom_joint_def *def)
{
    if (def->type != CAROM_JOINT_DISTANCE || def->length >= 0)
        return def->type == CAROM_JOINT_DISTANCE ? def->length : 0;
    return dvec3_distance(pose_apply(joint_end_pose(bodies, joint->a), def->frame_a.position),
                          pose_apply(joint_end_pose(bodies, joint->b), def->frame_b.position));
}

void joint_define(JointSet *joints, const BodySet *bodies, uint32_t index, const carom_joint_def *def)
{
    Joint *joint = &joints->records.items[index];
    JointSettings *settings = &joints->settings.items[index];
    *settings = (JointSettings){.frame_a = def->frame_a,
                                .frame_b = def->frame_b,
                                .break_force = def->break_force,
                                .cone = def->cone,
                                .length = rest_length(bodies, joint, def),
                                .stiffness = def->stiffness,
                                .damping = def->damping};
    joint->frame_a = frame_of(bodies, joint->a, def->frame_a);
    joint->frame_b = frame_of(bodies, joint->b, def->frame_b);
    joint->cone = def->cone >= 0 ? (float)def->cone : UNLIMITED;
    joint->length = (float)settings->length;
    joint->stiffness = (float)def->stiffness;
    joint->damping = (float)def->damping;
    joint->angle = (float)def->angle;
    joint->frame_a.inverse_size = 1 / joint_size(bodies, joint);
    joint->flags = (def->collide ? JOINT_COLLIDES : 0) | (def->break_force > 0 ? JOINT_BREAKABLE : 0);
    set_drive(joints, index, def->type, &def->motor, &def->limits);
}

carom_joint_type joint_type(const Joint *joint)
{
    assert(joint->kind < count_of(joint_types));
    return joint_types[joint->kind];
}

void joint_set_drive(JointSet *joints, uint32_t index, const carom_motor *motor, const carom_limits *limits)
{
    set_drive(joints, index, joint_type(&joints->records.items[index]), motor, limits);
}
