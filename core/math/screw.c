#include "math/screw.h"

// Below this angle, series replace ratios that would lose their digits.
static const double small_angle = 1e-4;

Dquat rotation_from_vector(Dvec3 turn)
{
    double angle = dvec3_length(turn);
    double factor = angle < small_angle ? 0.5 - angle * angle / 48 : sine(angle / 2) / angle;
    return (Dquat){turn.x * factor, turn.y * factor, turn.z * factor, cosine(angle / 2)};
}

Dvec3 rotation_to_vector(Dquat rotation)
{
    double half_sine = dvec3_length(dquat_vector(rotation));
    double factor = half_sine > 0 ? 2 * arc_tangent(half_sine, fabs(rotation.w)) / half_sine : 2;
    return dvec3_scale(dquat_vector(rotation), rotation.w < 0 ? -factor : factor);
}

Dquat rotation_between(Dvec3 from, Dvec3 to)
{
    double real = 1 + dvec3_dot(from, to);
    bool opposite = real < 1e-12;
    Dvec3 axis = opposite ? dvec3_perpendicular(from) : dvec3_cross(from, to);
    return dquat_unit((Dquat){axis.x, axis.y, axis.z, opposite ? 0 : real});
}

// v + first·(turn × v) + second·(turn × (turn × v))
static Dvec3 bend(Dvec3 v, Dvec3 turn, double first, double second)
{
    Dvec3 across = dvec3_cross(turn, v);
    return dvec3_add_scaled(dvec3_add_scaled(v, across, first), dvec3_cross(turn, across), second);
}

Screw screw_between(Pose from, Pose to)
{
    Dvec3 turn = rotation_to_vector(dquat_multiply(to.rotation, dquat_inverse(from.rotation)));
    double angle = dvec3_length(turn), half = angle / 2;
    double second = angle < small_angle ? 1.0 / 12 : (1 - half * cosine(half) / sine(half)) / (angle * angle);
    return (Screw){from, turn, bend(dvec3_sub(to.position, from.position), turn, -0.5, second)};
}

Pose screw_at(const Screw *motion, double time)
{
    Dvec3 turn = dvec3_scale(motion->rotation_vector, time);
    double angle = dvec3_length(turn), half_sine = sine(angle / 2);
    double first = angle < small_angle ? 0.5 : 2 * half_sine * half_sine / (angle * angle);
    double second = angle < small_angle ? 1.0 / 6 : (angle - sine(angle)) / (angle * angle * angle);
    return (Pose){dvec3_add(motion->start.position, bend(dvec3_scale(motion->velocity, time), turn, first, second)),
                  dquat_multiply(rotation_from_vector(turn), motion->start.rotation)};
}
