// When two moving shapes first touch: conservative advancement (Mirtich, 1996) brackets the time, and bisection finds
// it.
#pragma once

#include "collision/dispatch/collide.h"
#include "math/screw.h"

// A shape's centre on a parabola while it turns steadily, from the time `start`; or its centred frame along a screw.
typedef struct {
    const carom_shape *shape;
    double start;
    Dvec3 center;
    Quat rotation;
    Vec3 velocity, acceleration, angular_velocity;
    const Screw *screw; // if not NULL, it gives the pose; `angular_velocity` must be its turn
} Trajectory;

Dvec3 trajectory_center(const Trajectory *path, double time);
Quat trajectory_rotation(const Trajectory *path, double time);
Vec3 trajectory_velocity(const Trajectory *path, double time);
ShapePair trajectories_at(const Trajectory *a, const Trajectory *b, double time);

// The most that the shapes' surfaces move against each other between two times.
float trajectories_travel(const Trajectory *a, const Trajectory *b, double from, double to);

typedef struct {
    double from, to;
    float slop;            // shapes this near are touching
    float depth;           // shapes that start apart hit only if they would overlap by this much
    float touching_depth;  // shapes that start touching hit only if they would sink in by this much more
    bool rewinds_touching; // whether that hit is timed where they start to sink, rather than once they have
    Vec3 axis;             // that lately separated convex shapes, from a to b, or zero
    double latest;         // if positive, a hit after this time need not be found; unlike `to`, it moves no sample
} ImpactSearch;

typedef enum {
    IMPACT_NONE,
    IMPACT_FOUND,
    IMPACT_UNDECIDED, // the work allowed ran out; up to the time given they do not hit
} ImpactResult;

// Leaves scratch->patches as it found it.
ImpactResult time_of_impact(const Trajectory *a, const Trajectory *b, const ImpactSearch *search,
                            CollideScratch *scratch, double *time);
