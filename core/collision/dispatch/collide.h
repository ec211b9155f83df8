// Any shape against any other.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"
#include "shapes/shape.h"

void collide_scratch_free(CollideScratch *scratch);

// Appends to scratch->patches where the shapes are within `margin`, and returns a lower bound on their separation.
// A NULL budget is no limit.
float collide_shapes(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch);

typedef struct {
    float margin;
    Vec3 advance;     // of b against a: the margin grows by as much as that closes along the axis
    Vec3 axis;        // from a to b; the last one or zero going in, and coming out that of the separation returned
    VertexHint *hint; // may be NULL
} SolidQuery;

// The same for two convex shapes that are followed from tick to tick.
float collide_solids(const ShapePair *pair, SolidQuery *query, LocalManifoldArray *local_manifolds);

// A lower bound on the distance, close to it when that is under `limit`. At most 0 if the shapes overlap.
float shape_distance(const ShapePair *pair, float limit, CollideScratch *scratch);

// Returns false if the surface is farther outside than `limit`.
bool shape_nearest(const carom_shape *shape, Dvec3 point, float limit, SurfaceDistance *nearest);
