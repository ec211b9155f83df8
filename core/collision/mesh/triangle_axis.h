// The axis that best separates a triangle from a convex shape, in the convex shape's frame.
#pragma once

#include "collision/mesh/placed_mesh.h"

// A ConvexPair with a triangle as a. It points into itself and at the PlacedTriangle, so neither may move.
typedef struct {
    Convex triangle;
    ConvexPair pair;
} TriangleConvexPair;

void pair_with_triangle(TriangleConvexPair *both, const PlacedTriangle *face, const Convex *convex);

// The outward normal of the convex shape at its closest point to `point`.
Vec3 normal_towards(const Convex *convex, Vec3 point);

// The normal points at the convex shape. Past `limit`, only the separation is valid, and it is a lower bound. If the
// shape's lowest point is over the face, an overlap up to `tolerance` takes the face's normal with no further search.
SeparatingAxis triangle_axis(const PlacedTriangle *face, const Convex *convex, float limit, float tolerance);
