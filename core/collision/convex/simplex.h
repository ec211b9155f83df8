// The simplex of GJK: up to four points of the difference of two solids, and the point of it nearest the origin.
#pragma once

#include "collision/convex/convex_pair.h"

typedef struct {
    vec3 difference; // a point of b less a point of a
    vec3 on_b;
    uint32_t of_a, of_b; // the vertices, if the solids number them
} simplex_vertex;

typedef struct {
    simplex_vertex vertices[4];
    float weights[4];
    uint32_t count;
} simplex;

static inline simplex_vertex numbered_vertex(const convex_pair *pair, uint32_t of_a, uint32_t of_b)
{
    vec3 on_b = point_of_b(pair, convex_vertex(pair->b, of_b));
    return (simplex_vertex){vec3_sub(on_b, convex_vertex(pair->a, of_a)), on_b, of_a, of_b};
}

// The point of the cores' difference that lies least far along a direction.
static inline simplex_vertex lowest_vertex(const convex_pair *pair, vec3 direction)
{
    if (pair->a->kind <= CONVEX_HULL)
        return numbered_vertex(
            pair, convex_farthest_vertex(pair->a, direction),
            convex_farthest_vertex(pair->b, mat3_apply_transposed(pair->axes, vec3_negate(direction))));
    vec3 on_b = support_of_b(pair, vec3_negate(direction));
    return (simplex_vertex){.difference = vec3_sub(on_b, convex_support(pair->a, direction)), .on_b = on_b};
}

// Keeps only the vertices around the point nearest the origin, weighs them, and returns that point. Four stay only if
// they enclose the origin.
vec3 simplex_reduce(simplex *shape);
