// The simplex of GJK: up to four points of the difference of two solids, and the point of it nearest the origin.
#pragma once

#include "collision/convex/convex_pair.h"

typedef struct {
    Vec3 difference; // a point of b less a point of a
    Vec3 on_b;
    uint32_t of_a, of_b; // the vertices, if the solids number them
} SimplexVertex;

typedef struct {
    SimplexVertex vertices[4];
    float weights[4];
    uint32_t count;
} Simplex;

static inline SimplexVertex numbered_vertex(const ConvexPair *pair, uint32_t of_a, uint32_t of_b)
{
    Vec3 on_b = point_of_b(pair, convex_vertex(pair->b, of_b));
    return (SimplexVertex){vec3_sub(on_b, convex_vertex(pair->a, of_a)), on_b, of_a, of_b};
}

// The point of the cores' difference that lies least far along a direction.
static inline SimplexVertex lowest_vertex(const ConvexPair *pair, Vec3 direction)
{
    if (pair->a->kind <= CONVEX_HULL)
        return numbered_vertex(
            pair, convex_farthest_vertex(pair->a, direction),
            convex_farthest_vertex(pair->b, mat3_apply_transposed(pair->axes, vec3_negate(direction))));
    Vec3 on_b = support_of_b(pair, vec3_negate(direction));
    return (SimplexVertex){.difference = vec3_sub(on_b, convex_support(pair->a, direction)), .on_b = on_b};
}

// Keeps only the vertices around the point nearest the origin, weighs them, and returns that point. Four stay only if
// they enclose the origin.
Vec3 simplex_reduce(Simplex *shape);
