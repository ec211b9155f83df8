// Any shape against any other.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"
#include "shapes/shape.h"

void collide_scratch_free(collide_scratch *scratch);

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
float collide_solids(const shape_pair *pair, solid_query *query, local_manifold_array *local_manifolds);

// A lower bound on the distance, close to it when that is under `limit`. At most 0 if the shapes overlap.
float shape_distance(const shape_pair *pair, float limit, collide_scratch *scratch);

// Returns false if the surface is farther outside than `limit`.
bool shape_nearest(const carom_shape *shape, dvec3 point, float limit, surface_distance *nearest);
