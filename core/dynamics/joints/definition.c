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

bool check_steering(carom_joint_type type, const carom_motor *motor, const carom_limits *limits, carom_error *error)
{
    bool has_axis = type == CAROM_JOINT_HINGE || type == CAROM_JOINT_SLIDER;
    if (motor && motor->max_force != 0 && !has_axis)
        return !error_set(error, CAROM_ERROR_INVALID, "motor", "is only for a hinge or a slider");
    if (motor && !(check_range(motor->speed, -MAX_SPEED, MAX_SPEED, "motor.speed", error) &&
                   check_range(motor->max_force, 0, MAX_FORCE, "motor.max_force", error)))
        return false;
    if (!limits || !limits->enabled)
        return true;
    const char *path = type == CAROM_JOINT_BALL ? "twist" : "limits";
    if (!has_axis && type != CAROM_JOINT_BALL)
        return !error_set(error, CAROM_ERROR_INVALID, path, "are only for a hinge, a slider or a ball");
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
           check_steering(def->type, &def->motor, &def->limits, error) &&
           check_range(def->break_force, 0, MAX_FORCE, "break_force", error) &&
           check_range(def->angle, -1e7, 1e7, "angle", error) && check_range(def->cone, -DBL_MAX, PI, "cone", error) &&
           check_range(def->length, -DBL_MAX, MAX_POSITION, "length", error) &&
           check_range(def->stiffness, 0, MAX_FORCE, "stiffness", error) &&
           check_range(def->damping, 0, MAX_FORCE, "damping", error);
}
