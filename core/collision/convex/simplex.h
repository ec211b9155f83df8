// GJK's simplex: up to four points of the Minkowski difference b - a, and its closest point to the origin.
#pragma once

#include "collision/convex/convex_pair.h"

typedef struct {
    Vec3 difference; // a point of b minus a point of a
    Vec3 on_b;
    uint32_t of_a, of_b; // vertex indices, if both shapes are polytopes
} SimplexVertex;

typedef struct {
    SimplexVertex vertices[4];
    float weights[4]; // the barycentric coordinates of the closest point
    uint32_t count;
} Simplex;

static inline SimplexVertex indexed_vertex(const ConvexPair *pair, uint32_t of_a, uint32_t of_b)
{
    Vec3 on_b = point_of_b(pair, convex_vertex(pair->b, of_b));
    return (SimplexVertex){vec3_sub(on_b, convex_vertex(pair->a, of_a)), on_b, of_a, of_b};
}

// The support point of the Minkowski difference against a direction: the point that is least far along it.
static inline SimplexVertex support_vertex(const ConvexPair *pair, Vec3 direction)
{
    if (pair->a->kind <= CONVEX_HULL)
        return indexed_vertex(
            pair, convex_farthest_vertex(pair->a, direction),
            convex_farthest_vertex(pair->b, mat3_apply_transposed(pair->axes, vec3_negate(direction))));
    Vec3 on_b = support_of_b(pair, vec3_negate(direction));
    return (SimplexVertex){.difference = vec3_sub(on_b, convex_support(pair->a, direction)), .on_b = on_b};
}

// Returns the closest point to the origin, keeps only the vertices that support it, and sets their weights. Four
// vertices remain only if they enclose the origin.
Vec3 simplex_reduce(Simplex *simplex);
