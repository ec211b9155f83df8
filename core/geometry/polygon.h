// Convex polygons, cut by planes.
#pragma once

#include "base/array.h"
#include "math/precise.h"

typedef ARRAY(Dvec3) PointArray;

// The points whose height along the normal is at most the offset.
typedef struct {
    Dvec3 normal;
    double offset;
} HalfSpace;

// Keeps the part of a polygon that is in the half-space (Sutherland and Hodgman 1974). `spare` is working memory.
void polygon_clip(PointArray *polygon, HalfSpace kept, PointArray *spare);
