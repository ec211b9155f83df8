// What every collision routine takes and gives, whatever the shapes.
#pragma once

#include "collision/local_manifold.h"
#include "shapes/shape.h"

// Two shapes by their centred frames. b is the smaller or the moving one, and results are about its centre, in world
// axes, so that they keep their digits however large a is.
typedef struct {
    const carom_shape *a, *b;
    quat rotation_a, rotation_b;
    dvec3 offset; // from a's centre to b's
} shape_pair;

// What may be spent on, and was spent on, bounding-volume tests of concave shapes.
typedef struct {
    uint32_t allowed, spent;
    bool ran_out;
} test_budget;

typedef struct concave_scratch concave_scratch;

// One thread's working memory. A zeroed one is ready.
typedef struct {
    local_manifold_array local_manifolds;
    concave_scratch *concave;
} collide_scratch;

// The surface nearest to a point, both in the centred frame.
typedef struct {
    float distance; // negative inside a solid
    vec3 normal;    // outwards; from a sheet, towards the point
} surface_distance;
