#include "dynamics/joints/readings.h"

#include "dynamics/joints/definition.h"
#include "dynamics/joints/rows.h"
#include "math/screw.h"

// One of a joint's frames, in the world.
typedef struct {
    Pose pose;
    Dvec3 axis, velocity, angular_velocity;
} JointEnd;

static JointEnd end_of(const BodySet *bodies, uint32_t body, Pose frame)
{
    frame.rotation = dquat_unit(frame.rotation);
    JointEnd end = {.pose = pose_multiply(joint_end_pose(bodies, body), frame)};
    end.axis = dquat_rotate(end.pose.rotation, dvec3_axis(0));
    if (body != NONE) {
        const BodyMotion *motion = &bodies->motions.items[body];
        end.velocity = widen(velocity_at(motion, narrow(dvec3_sub(end.pose.position, motion->center))));
        end.angular_velocity = widen(motion->angular_velocity);
    }
    return end;
}

static JointAxis span(Dvec3 gap, Dvec3 velocity)
{
    return (JointAxis){dvec3_length(gap), dvec3_dot(dvec3_unit_or(gap, (Dvec3){0}), velocity)};
}

// Of the angles that differ by whole turns, it takes the one nearest `last`.
static JointAxis twist(const JointEnd *a, const JointEnd *b, double last)
{
    Dquat relative = pose_relative(b->pose, a->pose).rotation;
    double angle = 2 * arc_tangent(relative.x, relative.w), alignment = 1 + dvec3_dot(a->axis, b->axis);
    Dvec3 spin = dvec3_sub(a->angular_velocity, b->angular_velocity);
    return (JointAxis){angle + 2 * PI * round((last - angle) / (2 * PI)),
                       alignment > 0 ? dvec3_dot(dvec3_add(a->axis, b->axis), spin) / alignment : 0};
}

JointAxis measure_joint_axis(const JointSet *joints, const BodySet *bodies, uint32_t index, carom_joint_type type)
{
    const Joint *joint = &joints->records.items[index];
    const JointSettings *settings = &joints->settings.items[index];
    JointEnd a = end_of(bodies, joint->a, settings->frame_a), b = end_of(bodies, joint->b, settings->frame_b);
    Dvec3 gap = dvec3_sub(a.pose.position, b.pose.position), velocity = dvec3_sub(a.velocity, b.velocity);
    switch (type) {
    case CAROM_JOINT_BALL:
    case CAROM_JOINT_HINGE:
        return twist(&a, &b, joint->angle);
    case CAROM_JOINT_SLIDER:
        return (JointAxis){dvec3_dot(b.axis, gap),
                           dvec3_dot(b.axis, dvec3_sub(velocity, dvec3_cross(b.angular_velocity, gap)))};
    case CAROM_JOINT_DISTANCE:
        return span(gap, velocity);
    case CAROM_JOINT_PULLEY: {
        JointAxis of_a = span(dvec3_sub(a.pose.position, settings->pulleys[0]), a.velocity),
                  of_b = span(dvec3_sub(b.pose.position, settings->pulleys[1]), b.velocity);
        return (JointAxis){of_a.position + settings->ratio * of_b.position, of_a.speed + settings->ratio * of_b.speed};
    }
    default:
        return (JointAxis){0};
    }
}

static double angle_from_target(const Joint *joint, const JointSettings *settings, const BodySet *bodies)
{
    JointEnd a = end_of(bodies, joint->a, settings->frame_a),
             target = end_of(bodies, joint->b, (Pose){.rotation = ball_target(settings)});
    return dvec3_length(rotation_to_vector(pose_relative(target.pose, a.pose).rotation));
}

// Past the stretch at which it gives its greatest force, that force does the work.
static double spring_energy(double stiffness, double stretch, double max_force)
{
    double elastic = mind(fabs(stretch), max_force / stiffness);
    return stiffness * elastic * (fabs(stretch) - elastic / 2);
}

double joint_energy(const JointSet *joints, const BodySet *bodies, uint32_t index)
{
    const Joint *joint = &joints->records.items[index];
    const JointSettings *settings = &joints->settings.items[index];
    const carom_motor *motor = &settings->motor;
    carom_joint_type type = joint_type(joint);
    if (type == CAROM_JOINT_DISTANCE && settings->stiffness > 0)
        return spring_energy(settings->stiffness,
                             measure_joint_axis(joints, bodies, index, type).position - settings->length, INFINITY);
    if (motor->stiffness == 0)
        return 0;
    double stretch = type == CAROM_JOINT_BALL
                         ? angle_from_target(joint, settings, bodies)
                         : measure_joint_axis(joints, bodies, index, type).position - motor->target;
    return spring_energy(motor->stiffness, stretch, motor->max_force);
}
