// The simplex of GJK: up to four points of the difference of two solids, and the point of it nearest the origin.
#pragma once

#include "math/vector.h"

typedef struct {
    vec3 difference; // a point of b less a point of a
    vec3 on_b;
} simplex_vertex;

typedef struct {
    simplex_vertex vertices[4];
    float weights[4];
    uint32_t count;
} simplex;

// Keeps only the vertices around the point nearest the origin, weighs them, and returns that point. Four stay only if
// they enclose the origin.
vec3 simplex_reduce(simplex *shape);
