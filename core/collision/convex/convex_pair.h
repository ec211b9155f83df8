// Collision of two convex shapes, in two steps: find the axis that separates them best, then build the manifold across
// it. Everything is in a's frame.
#pragma once

#include "collision/local_manifold.h"
#include "shapes/convex.h"

// GJK's simplex cache: the vertices of the last simplex, from which the next search starts. A zeroed one is empty.
typedef struct {
    uint8_t of_a[3], of_b[3];
    uint16_t count;
} SimplexCache;

typedef struct {
    const Convex *a, *b;
    Vec3 position;      // of b
    Mat3 axes;          // of b
    SimplexCache *hint; // read and rewritten, unless NULL
} ConvexPair;

typedef struct {
    Vec3 normal;      // from a to b
    float separation; // along the normal, so a lower bound on the distance; negative if they overlap
    Vec3 point;       // midway between the nearest or deepest points
    bool has_point;   // false if the method that found the axis gives no witness point
} SeparatingAxis;

// Takes a point from b's frame to a's.
static inline Vec3 point_of_b(const ConvexPair *pair, Vec3 local)
{
    return vec3_add(pair->position, mat3_apply(pair->axes, local));
}

// The support point of b's core: its farthest point along a direction.
static inline Vec3 support_of_b(const ConvexPair *pair, Vec3 direction)
{
    return point_of_b(pair, convex_support(pair->b, mat3_apply_transposed(pair->axes, direction)));
}

// Finds the axis of greatest separation, or of least penetration. a's kind must not come before b's in ConvexKind.
// `guess` is an earlier normal, or zero. The search stops early once the separation is known to exceed `limit`.
SeparatingAxis convex_axis(const ConvexPair *pair, Vec3 guess, float limit);

// Finds the contact points within `margin`, across an axis whose separation is itself within it. There is always at
// least one.
void convex_manifold(const ConvexPair *pair, const SeparatingAxis *axis, float margin, LocalManifold *manifold);
