// When a triangle that moves along a screw first touches one that keeps still.
#pragma once

#include "geometry/triangle.h"
#include "math/screw.h"

typedef struct {
    const Screw *motion;
    double start, end; // the times to search between
    Pose placement;    // where the motion is at the start
    double tolerance;  // a gap that counts as a touch
} TriangleSweep;

// The velocity of whatever is at a point. A screw's velocity field does not change with time.
static inline Dvec3 screw_velocity_at(const Screw *motion, Dvec3 point)
{
    return dvec3_add(motion->velocity, dvec3_cross(motion->rotation_vector, dvec3_sub(point, motion->start.position)));
}

// `moving` is given as it stands at the start. The time is never after the true touch, and is set only if there is one.
bool triangles_touch(const TriangleSweep *span, const Triangle *still, const Triangle *moving, double *time);
