// The axis that best separates a triangle from a convex solid, in the solid's frame.
#pragma once

#include "collision/mesh/placed.h"

// The solid, against a triangle that lives as long as the result is used.
typedef struct {
    Convex triangle;
    ConvexPair pair;
} TriangleAndSolid;

void pair_with_triangle(TriangleAndSolid *both, const PlacedTriangle *face, const Convex *solid);

// Of the solid's surface, where that is nearest to the point.
Vec3 normal_towards(const Convex *solid, Vec3 point);

// The normal points at the solid. Past `limit`, only the separation is set, and it is a lower bound. Overlap up to
// `tolerance` over the face itself is taken to be across the face.
SeparatingAxis triangle_axis(const PlacedTriangle *face, const Convex *solid, float limit, float tolerance);
