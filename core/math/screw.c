#include "math/screw.h"

// Below this angle, in radians, Taylor series replace the ratios that would lose their precision.
static const double SMALL_ANGLE = 1e-4;

Dquat rotation_from_vector(Dvec3 rotation_vector)
{
    Dvec3 half = dvec3_scale(rotation_vector, 0.5);
    double squared = dvec3_length_squared(half);
    SineAndCosine of = squared <= MAX_SMALL_ANGLE * MAX_SMALL_ANGLE
                           ? small_sine_and_cosine(squared)
                           : (SineAndCosine){sine(sqrt(squared)) / sqrt(squared), cosine(sqrt(squared))};
    half = dvec3_scale(half, of.sine_over_angle);
    return (Dquat){half.x, half.y, half.z, of.cosine};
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

// Returns (1 + first W + second W²) v, where W v = rotation_vector × v.
static Dvec3 apply_series(Dvec3 v, Dvec3 rotation_vector, double first, double second)
{
    Dvec3 across = dvec3_cross(rotation_vector, v);
    return dvec3_add_scaled(dvec3_add_scaled(v, across, first), dvec3_cross(rotation_vector, across), second);
}

// The logarithm of a rigid motion. For the angle θ, the start velocity is V⁻¹ times the displacement, where V⁻¹ = 1 - W
// / 2 + (1 - (θ/2) cot(θ/2)) W² / θ².
Screw screw_between(Pose from, Pose to)
{
    Dvec3 rotation_vector = rotation_to_vector(dquat_multiply(to.rotation, dquat_inverse(from.rotation)));
    double angle = dvec3_length(rotation_vector), half = angle / 2;
    double second = angle < SMALL_ANGLE ? 1.0 / 12 : (1 - half * cosine(half) / sine(half)) / (angle * angle);
    return (Screw){from, rotation_vector,
                   apply_series(dvec3_sub(to.position, from.position), rotation_vector, -0.5, second)};
}

// The exponential of a twist. The displacement is V v t, where V = 1 + (1 - cos θ) W / θ² + (θ - sin θ) W² / θ³.
Pose screw_at(const Screw *motion, double time)
{
    Dvec3 rotation_vector = dvec3_scale(motion->rotation_vector, time);
    double angle = dvec3_length(rotation_vector), half_sine = sine(angle / 2);
    double first = angle < SMALL_ANGLE ? 0.5 : 2 * half_sine * half_sine / (angle * angle);
    double second = angle < SMALL_ANGLE ? 1.0 / 6 : (angle - sine(angle)) / (angle * angle * angle);
    return (Pose){dvec3_add(motion->start.position,
                            apply_series(dvec3_scale(motion->velocity, time), rotation_vector, first, second)),
                  dquat_multiply(rotation_from_vector(rotation_vector), motion->start.rotation)};
}

Dvec3 screw_origin_velocity(const Screw *motion, double time)
{
    return dquat_rotate(rotation_from_vector(dvec3_scale(motion->rotation_vector, time)), motion->velocity);
}
