// Tests between two triangles, either of which may have no area.
#pragma once

#include "geometry/triangle.h"

// Whether they share a point, be it only on a border. It is decided by the signs of orientation.h alone.
bool triangles_meet(const Triangle *a, const Triangle *b);

// The vector from the closest point on a to the closest on b, for triangles that do not meet.
Dvec3 triangles_offset(const Triangle *a, const Triangle *b);

// Their distance, or `reach` if that is less. Zero if and only if they meet, given a positive reach.
double triangles_distance(const Triangle *a, const Triangle *b, double reach);
