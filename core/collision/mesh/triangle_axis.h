// The axis that best separates a triangle from a convex solid, in the solid's frame.
#pragma once

#include "collision/mesh/placed.h"

// The solid, against a triangle that lives as long as the result is used.
typedef struct {
    convex triangle;
    convex_pair pair;
} triangle_and_solid;

void pair_with_triangle(triangle_and_solid *both, const placed_triangle *face, const convex *solid);

// Of the solid's surface, where that is nearest to the point.
vec3 normal_towards(const convex *solid, vec3 point);

// The normal points at the solid. Past `limit`, only the separation is set, and it is a lower bound. Overlap up to
// `tolerance` over the face itself is taken to be across the face.
separating_axis triangle_axis(const placed_triangle *face, const convex *solid, float limit, float tolerance);
