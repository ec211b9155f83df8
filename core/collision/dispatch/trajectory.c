// Where a moving shape is at a given time.
#include "collision/dispatch/time_of_impact.h"

Dvec3 trajectory_center(const Trajectory *path, double time)
{
    if (path->screw)
        return screw_at(path->screw, time).position;
    double elapsed = time - path->start;
    return dvec3_add_scaled(path->center,
                            dvec3_add_scaled(widen(path->velocity), widen(path->acceleration), elapsed / 2), elapsed);
}

Quat trajectory_rotation(const Trajectory *path, double time)
{
    if (time == path->start || vec3_length_squared(path->angular_velocity) == 0)
        return path->rotation;
    Dquat turn = rotation_from_vector(dvec3_scale(widen(path->angular_velocity), time - path->start));
    return quat_unit(quat_multiply(narrow_rotation(turn), path->rotation));
}

Vec3 trajectory_velocity(const Trajectory *path, double time)
{
    if (path->screw)
        return narrow(
            dquat_rotate(rotation_from_vector(dvec3_scale(path->screw->rotation_vector, time)), path->screw->velocity));
    return vec3_add_scaled(path->velocity, path->acceleration, (float)(time - path->start));
}

static Quat rotation_that_matters(const Trajectory *path, double time)
{
    return path->shape->symmetry == SYMMETRY_SPHERICAL ? path->rotation : trajectory_rotation(path, time);
}

ShapePair trajectories_at(const Trajectory *a, const Trajectory *b, double time)
{
    return (ShapePair){a->shape, b->shape, rotation_that_matters(a, time), rotation_that_matters(b, time),
                       dvec3_sub(trajectory_center(b, time), trajectory_center(a, time))};
}

// Of b's centre, as a sees it while it turns.
static float speed_seen_from(const Trajectory *a, const Trajectory *b, double time)
{
    Vec3 offset = narrow(dvec3_sub(trajectory_center(b, time), trajectory_center(a, time)));
    Vec3 velocity = vec3_sub(trajectory_velocity(b, time), trajectory_velocity(a, time));
    return vec3_length(vec3_sub(velocity, vec3_cross(a->angular_velocity, offset)));
}

// What rides in a spinning drum moves far less against it than either does against the world. The velocity seen from
// the drum is quadratic in time, so it strays little from the line between its ends.
static float travel_seen_from(const Trajectory *a, const Trajectory *b, double from, double to)
{
    float span = (float)(to - from);
    Vec3 bend = vec3_cross(a->angular_velocity, vec3_sub(b->acceleration, a->acceleration));
    float turning =
        b->shape->symmetry == SYMMETRY_SPHERICAL ? 0 : vec3_distance(a->angular_velocity, b->angular_velocity);
    return (maxf(speed_seen_from(a, b, from), speed_seen_from(a, b, to)) + vec3_length(bend) * span * span / 8 +
            turning * b->shape->radius) *
           span;
}

// On a parabola the relative speed is greatest at one end, and on a screw it never changes.
float trajectories_travel(const Trajectory *a, const Trajectory *b, double from, double to)
{
    float first = vec3_distance(trajectory_velocity(a, from), trajectory_velocity(b, from));
    float last = vec3_distance(trajectory_velocity(a, to), trajectory_velocity(b, to));
    float travel = (maxf(first, last) + shape_rotation_bound(a->shape, a->rotation, a->angular_velocity) +
                    shape_rotation_bound(b->shape, b->rotation, b->angular_velocity)) *
                   (float)(to - from);
    bool carries = a->shape->category != CATEGORY_CONVEX && !a->screw && !b->screw;
    return carries ? minf(travel, travel_seen_from(a, b, from, to)) : travel;
}
