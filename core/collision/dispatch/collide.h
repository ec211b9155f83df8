// The narrow phase for any pair of shapes. It opens compounds, and hands each pair of leaves to convex/ or mesh/.
#pragma once

#include "collision/box_pairs.h"
#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"
#include "shapes/shape.h"

void collide_scratch_free(CollideScratch *scratch);

// Appends to scratch->local_manifolds where the shapes are within `margin`, or the pair's motion may bring them so
// near, and returns a lower bound on their separation. A NULL budget is no limit.
float collide_shapes(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch);

typedef struct {
    float margin;
    Vec3 advance;            // b's motion relative to a: the margin grows by its closing part along the axis
    Vec3 axis;               // from a to b. In: the last axis, or zero. Out: the axis of the returned separation.
    SimplexCache *hint;      // may be NULL
    const BoxContact *boxes; // what the wide kernel made of this query, or NULL
} ConvexQuery;

static inline ConvexQuery convex_query_of(const ShapePair *pair, float margin)
{
    return (ConvexQuery){.margin = margin + pair_turning(pair), .advance = pair->advance};
}

// The same for two convex shapes, with an axis and a simplex cache that the caller keeps from tick to tick.
float collide_convex(const ShapePair *pair, ConvexQuery *query, LocalManifoldArray *manifolds);

// Writes the query for the wide kernel. Returns false unless the shapes are two boxes that it can take.
bool stage_box_pair(const ShapePair *pair, const ConvexQuery *query, BoxPair *staged);

// The axis of two convex shapes, as convex_axis gives it, but in world axes and with no point. Past `reach`, the
// separation may be only a lower bound.
SeparatingAxis shapes_axis(const ShapePair *pair, Vec3 guess, float reach, float limit, SimplexCache *hint);

// Returns a lower bound on the distance, which is close to it when that is under `limit`, and at most 0 if the shapes
// overlap.
float shape_distance(const ShapePair *pair, float limit, CollideScratch *scratch);

// Finds the signed distance from a point in the centred frame. Returns false if the point is farther outside than
// `limit`.
bool shape_nearest(const carom_shape *shape, Dvec3 point, float limit, SurfaceDistance *nearest);

// Whether two convex shapes are spheres or capsules, whose axis has a closed form and needs no local frame.
bool are_rounded(const ShapePair *pair);
