// The arguments and results that all narrow-phase routines share, whatever the shapes.
#pragma once

#include "collision/local_manifold.h"
#include "shapes/shape.h"

// Two shapes, each in its centred frame: its own frame, moved to its centre of mass. b should be the smaller or the
// moving one. Results are in world axes and relative to b's centre, so they stay precise however large a is.
typedef struct {
    const carom_shape *a, *b;
    Quat rotation_a, rotation_b;
    Dvec3 offset; // from a's centre to b's
} ShapePair;

// A pair's share of the world's `budget`, in bounding-volume tests of concave shapes. A pair that runs out gets coarser
// contacts.
typedef struct {
    uint32_t allowed, spent;
    bool ran_out;
} TestBudget;

typedef struct ConcaveScratch ConcaveScratch;

// Running totals, which collision only adds to. A call's share depends on its arguments alone, so the sum over all
// threads is the same for any number of threads.
typedef struct {
    uint64_t triangle_tests; // a triangle against a convex shape, or against another triangle
    uint64_t toi_samples;    // separations measured by time-of-impact searches
} CollideCounters;

// One thread's working memory. A zeroed one is ready.
typedef struct {
    CollideCounters counters;
    LocalManifoldArray local_manifolds;
    ConcaveScratch *concave;
} CollideScratch;

// The signed distance from a point to a shape, in the shape's centred frame.
typedef struct {
    float distance; // negative inside a solid
    Vec3 normal;    // outwards; for an open mesh, towards the point
} SurfaceDistance;
