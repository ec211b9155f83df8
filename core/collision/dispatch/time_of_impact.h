// The time of impact (TOI) of two moving shapes. Conservative advancement (Mirtich's thesis, 1996) brackets it, and a
// root finder narrows the bracket.
#pragma once

#include "collision/dispatch/collide.h"
#include "math/screw.h"

// The motion of a shape from the time `start`. Its centre follows a parabola while it turns at a constant angular
// velocity; or else its centred frame follows a screw.
typedef struct {
    const carom_shape *shape;
    double start;
    Dvec3 center;
    Quat rotation;
    Vec3 velocity, acceleration, angular_velocity;
    const Screw *screw; // if not NULL, it gives the centre, and `angular_velocity` must be its rotation vector
} Trajectory;

static inline Dvec3 trajectory_center(const Trajectory *trajectory, double time)
{
    if (trajectory->screw)
        return screw_at(trajectory->screw, time).position;
    double elapsed = time - trajectory->start;
    return dvec3_add_scaled(trajectory->center,
                            dvec3_add_scaled(widen(trajectory->velocity), widen(trajectory->acceleration), elapsed / 2),
                            elapsed);
}

static inline Vec3 trajectory_velocity(const Trajectory *trajectory, double time)
{
    if (trajectory->screw)
        return narrow(screw_origin_velocity(trajectory->screw, time));
    return vec3_add_scaled(trajectory->velocity, trajectory->acceleration, (float)(time - trajectory->start));
}

Quat trajectory_rotation(const Trajectory *trajectory, double time);
ShapePair trajectories_at(const Trajectory *a, const Trajectory *b, double time);

// An upper bound on how far any point of one surface moves relative to the other between two times.
float trajectories_travel(const Trajectory *a, const Trajectory *b, double from, double to);

// Whether bounding spheres, or capsules for spheres and capsules, show that the shapes stay apart between two times, or
// come no more than `closing` nearer. It is far cheaper than a search.
bool trajectories_miss(const Trajectory *a, const Trajectory *b, double from, double to, float closing);

typedef struct {
    double from, to;
    float slop;            // shapes this near are touching
    float depth;           // shapes that start apart hit only if they would overlap by this much
    float touching_depth;  // shapes that start touching hit only if they would sink in by this much more
    bool rewinds_touching; // whether that hit is timed when they start to sink, and not when they have sunk
    Vec3 axis;             // a recent separating axis of two convex shapes, from a to b; or zero
    double latest;         // if positive, a hit after this time need not be found; unlike `to`, it moves no sample
} ToiInput;

typedef enum {
    TOI_NONE,
    TOI_HIT,
    TOI_UNDECIDED, // the search ran out of steps; the shapes do not hit before the time given
} ToiResult;

// Sets `time` unless the result is TOI_NONE. Leaves scratch->local_manifolds as it found it.
ToiResult time_of_impact(const Trajectory *a, const Trajectory *b, const ToiInput *input, CollideScratch *scratch,
                         double *time);
