// Any shape against any other.
#pragma once

#include "collide/convex_pair.h"
#include "shape/shape.h"

typedef struct concave_scratch concave_scratch;

// One thread's working memory. A zeroed one is ready.
typedef struct {
    patch_array patches;
    concave_scratch *concave;
} collide_scratch;

void collide_scratch_free(collide_scratch *scratch);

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

// Appends to scratch->patches where the shapes are within `margin`, and returns a lower bound on their separation.
// A NULL budget is no limit.
float collide_shapes(const shape_pair *pair, float margin, test_budget *budget, collide_scratch *scratch);

typedef struct {
    float margin;
    vec3 advance;      // of b against a: the margin grows by as much as that closes along the axis
    vec3 axis;         // from a to b; the last one or zero going in, and coming out that of the separation returned
    vertex_hint *hint; // may be NULL
} solid_query;

// The same for two convex shapes that are followed from tick to tick.
float collide_solids(const shape_pair *pair, solid_query *query, patch_array *patches);

// A lower bound on the distance, close to it when that is under `limit`. At most 0 if the shapes overlap.
float shape_distance(const shape_pair *pair, float limit, collide_scratch *scratch);

// The surface nearest to a point, both in the centred frame.
typedef struct {
    float distance; // negative inside a solid
    vec3 normal;    // outwards; from a sheet, towards the point
} surface_distance;

// Returns false if the surface is farther outside than `limit`.
bool shape_nearest(const carom_shape *shape, dvec3 point, float limit, surface_distance *nearest);
