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

// The axis along the triangle's normal. Its point is midway under the shape's lowest, which may not be over the face.
SeparatingAxis triangle_face_axis(const PlacedTriangle *face, const Convex *convex);

// Finds the best axis, given that one. The normal points at the convex shape. Past `limit`, the separation is a lower
// bound. If the shape's lowest point is over the face, an overlap up to `tolerance` needs no further search.
SeparatingAxis triangle_axis_from(const PlacedTriangle *face, const Convex *convex, SeparatingAxis face_axis,
                                  float limit, float tolerance);

static inline SeparatingAxis triangle_axis(const PlacedTriangle *face, const Convex *convex, float limit,
                                           float tolerance)
{
    SeparatingAxis face_axis = triangle_face_axis(face, convex);
    return face_axis.separation > limit ? face_axis : triangle_axis_from(face, convex, face_axis, limit, tolerance);
}
