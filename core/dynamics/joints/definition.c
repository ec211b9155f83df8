// A joint's definition: its defaults and its checks.
#include "dynamics/bodies/definition.h"
#include "base/error.h"
#include "dynamics/joints/definition.h"
#include "dynamics/joints/readings.h"
#include "dynamics/joints/rows.h"

#define MAX_RATIO 1e4

carom_joint_def carom_joint_defaults(carom_joint_type type)
{
    return (carom_joint_def){
        .type = type, .frame_a = pose_identity(), .frame_b = pose_identity(), .cone = -1, .length = -1, .ratio = 1};
}

static bool check_motor(carom_joint_type type, const carom_motor *motor, carom_error *error)
{
    bool is_ball = type == CAROM_JOINT_BALL, turns = dquat_dot(motor->rotation, motor->rotation) != 0;
    if (motor->max_force != 0 && type != CAROM_JOINT_HINGE && type != CAROM_JOINT_SLIDER && !is_ball)
        return fail(error, CAROM_ERROR_INVALID, "motor", "is only for a hinge, a slider or a ball");
    if (is_ball ? motor->target != 0 : turns)
        return fail(error, CAROM_ERROR_INVALID, "motor.target",
                    is_ball ? "must be a rotation on a ball joint" : "must be a number, except on a ball joint");
    if (is_ball && motor->speed != 0)
        return fail(error, CAROM_ERROR_INVALID, "motor.speed", "is only for a hinge or a slider");
    return (!turns || check_range(dquat_dot(motor->rotation, motor->rotation), 1e-12, 1e12, "motor.target", error)) &&
           check_range(motor->speed, -MAX_SPEED, MAX_SPEED, "motor.speed", error) &&
           check_range(motor->max_force, 0, MAX_FORCE, "motor.max_force", error) &&
           check_range(motor->target, -MAX_POSITION, MAX_POSITION, "motor.target", error) &&
           check_range(motor->stiffness, 0, MAX_FORCE, "motor.stiffness", error) &&
           check_range(motor->damping, 0, MAX_FORCE, "motor.damping", error);
}

bool check_drive(carom_joint_type type, const carom_motor *motor, const carom_limits *limits, carom_error *error)
{
    if (motor && !check_motor(type, motor, error))
        return false;
    if (!limits || !limits->enabled)
        return true;
    const char *path = type == CAROM_JOINT_BALL ? "twist" : "limits";
    if (type == CAROM_JOINT_FIXED || type > CAROM_JOINT_DISTANCE)
        return fail(error, CAROM_ERROR_INVALID, path, "are only for a hinge, a slider, a ball or a distance");
    return check_range(limits->low, type == CAROM_JOINT_DISTANCE ? 0 : -MAX_POSITION, MAX_POSITION, path, error) &&
           check_range(limits->high, limits->low, MAX_POSITION, path, error);
}

static bool check_transmission(const carom_joint_def *def, carom_error *error)
{
    bool transmits = def->type == CAROM_JOINT_GEAR || def->type == CAROM_JOINT_PULLEY;
    if (transmits && !def->b)
        return fail(error, CAROM_ERROR_INVALID, "b", "is missing; a gear or a pulley ties two bodies");
    if (def->friction != 0 && (transmits || def->type == CAROM_JOINT_FIXED))
        return fail(error, CAROM_ERROR_INVALID, "friction", "is not for a fixed joint, a gear or a pulley");
    return check_range(def->ratio, def->type == CAROM_JOINT_PULLEY ? 1 / MAX_RATIO : -MAX_RATIO, MAX_RATIO, "ratio",
                       error) &&
           check_vector(def->pulley_a, MAX_POSITION, "pulley_a", error) &&
           check_vector(def->pulley_b, MAX_POSITION, "pulley_b", error);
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
    return check_range(def->type, CAROM_JOINT_FIXED, CAROM_JOINT_PULLEY, "type", error) &&
           check_transmission(def, error) && check_range(def->break_torque, 0, MAX_FORCE, "break_torque", error) &&
           check_range(def->friction, 0, MAX_FORCE, "friction", error) && check_frame(def->frame_a, "frame_a", error) &&
           check_frame(def->frame_b, "frame_b", error) && check_drive(def->type, &def->motor, &def->limits, error) &&
           check_range(def->break_force, 0, MAX_FORCE, "break_force", error) &&
           check_range(def->angle, -1e7, 1e7, "angle", error) && check_range(def->cone, -DBL_MAX, PI, "cone", error) &&
           check_range(def->length, -DBL_MAX, MAX_POSITION, "length", error) &&
           check_range(def->stiffness, 0, MAX_FORCE, "stiffness", error) &&
           check_range(def->damping, 0, MAX_FORCE, "damping", error);
}

static JointFrame frame_of(const BodySet *bodies, uint32_t body, Pose frame)
{
    Dvec3 anchor = body == NONE ? (Dvec3){0} : dvec3_sub(frame.position, body_shape(bodies, body)->mass.center);
    return (JointFrame){.anchor = narrow(anchor), .rotation = narrow_rotation(dquat_unit(frame.rotation))};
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
                             .type = joint_type(joint),
                             .a = body_id(bodies, joint->a),
                             .b = joint->b == NONE ? 0 : body_id(bodies, joint->b),
                             .frame_a = settings->frame_a,
                             .frame_b = settings->frame_b,
                             .collide = settings->collides,
                             .break_force = settings->break_force,
                             .limits = {settings->is_limited, settings->low, settings->high},
                             .motor = settings->motor,
                             .angle = clampd(joint->angle, -1e7, 1e7),
                             .cone = settings->cone,
                             .length = settings->length,
                             .stiffness = settings->stiffness,
                             .damping = settings->damping,
                             .break_torque = settings->break_torque,
                             .friction = settings->friction,
                             .ratio = settings->ratio,
                             .pulley_a = settings->pulleys[0],
                             .pulley_b = settings->pulleys[1]};
}

static double rest_length(const JointSet *joints, const BodySet *bodies, uint32_t index, const carom_joint_def *def)
{
    if (def->type != CAROM_JOINT_DISTANCE && def->type != CAROM_JOINT_PULLEY)
        return 0;
    return def->length >= 0 ? def->length
                            : mind(measure_joint_axis(joints, bodies, index, def->type).position, MAX_POSITION);
}

// The size of the smaller body, or the joint's own span if that is more.
static float joint_size(const BodySet *bodies, const Joint *joint, double length)
{
    float size = body_traits_of(bodies, joint->a)->radius;
    if (joint->b != NONE)
        size = minf(size, body_traits_of(bodies, joint->b)->radius);
    float arm = minf(vec3_length(joint->frame_a.anchor), vec3_length(joint->frame_b.anchor));
    return maxf(2 * size, (float)length + 2 * arm);
}

static void set_drive(JointSettings *settings, const carom_motor *motor, const carom_limits *limits)
{
    if (motor)
        settings->motor = *motor;
    if (limits) {
        settings->is_limited = limits->enabled;
        settings->low = limits->enabled ? limits->low : 0;
        settings->high = limits->enabled ? limits->high : 0;
    }
}

void joint_define(JointSet *joints, const BodySet *bodies, uint32_t index, const carom_joint_def *def)
{
    Joint *joint = &joints->records.items[index];
    JointSettings *settings = &joints->settings.items[index];
    *settings = (JointSettings){.frame_a = def->frame_a,
                                .frame_b = def->frame_b,
                                .break_force = def->break_force,
                                .cone = def->cone,
                                .break_torque = def->break_torque,
                                .friction = def->friction,
                                .ratio = def->ratio,
                                .pulleys = {def->pulley_a, def->pulley_b},
                                .stiffness = def->stiffness,
                                .damping = def->damping,
                                .collides = def->collide};
    settings->length = rest_length(joints, bodies, index, def);
    set_drive(settings, &def->motor, &def->limits);
    joint->frame_a = frame_of(bodies, joint->a, def->frame_a);
    joint->frame_b = frame_of(bodies, joint->b, def->frame_b);
    joint->frame_a.size = joint_size(bodies, joint, settings->length);
    joint->angle = (float)def->angle;
    set_joint_rows(joint, def->type, settings);
}

carom_joint_type joint_type(const Joint *joint)
{
    return (carom_joint_type)joint->layout.type;
}

void joint_set_drive(JointSet *joints, uint32_t index, const carom_motor *motor, const carom_limits *limits)
{
    Joint *joint = &joints->records.items[index];
    set_drive(&joints->settings.items[index], motor, limits);
    set_joint_rows(joint, joint_type(joint), &joints->settings.items[index]);
}
