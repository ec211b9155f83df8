// What every collision routine takes and gives, whatever the shapes.
#pragma once

#include "collision/local_manifold.h"
#include "shapes/shape.h"

// Two shapes by their centred frames. b is the smaller or the moving one, and results are about its centre, in world
// axes, so that they keep their digits however large a is.
typedef struct {
    const carom_shape *a, *b;
    Quat rotation_a, rotation_b;
    Dvec3 offset; // from a's centre to b's
} ShapePair;

// What may be spent on, and was spent on, bounding-volume tests of concave shapes.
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

// The surface nearest to a point, both in the centred frame.
typedef struct {
    float distance; // negative inside a solid
    Vec3 normal;    // outwards; from a sheet, towards the point
} SurfaceDistance;
