// Convex polygons, cut by planes.
#pragma once

#include "base/array.h"
#include "math/precise.h"

typedef ARRAY(dvec3) point_array;

// The points whose height along the normal is at most the offset.
typedef struct {
    dvec3 normal;
    double offset;
} half_space;

// Keeps the part of a polygon that is in the half-space (Sutherland and Hodgman 1974). `spare` is working memory.
void polygon_clip(point_array *polygon, half_space kept, point_array *spare);
