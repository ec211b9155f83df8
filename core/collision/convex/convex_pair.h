// Two convex solids: first the axis that best separates them, then the patch across it. All is in the frame of a.
#pragma once

#include "collision/local_manifold.h"
#include "shapes/convex.h"

// The vertices that were nearest when a pair was last looked at. A zeroed one knows nothing.
typedef struct {
    uint8_t of_a[3], of_b[3];
    uint16_t count;
} VertexHint;

typedef struct {
    const Convex *a, *b;
    Vec3 position;    // of b
    Mat3 axes;        // of b
    VertexHint *hint; // read and rewritten, unless NULL
} ConvexPair;

typedef struct {
    Vec3 normal;      // from a to b
    float separation; // along the normal, so never more than their distance; negative where they overlap
    Vec3 point;       // midway between the nearest or deepest points
    bool has_point;
} SeparatingAxis;

static inline Vec3 point_of_b(const ConvexPair *pair, Vec3 local)
{
    return vec3_add(pair->position, mat3_apply(pair->axes, local));
}

// The point of b's core that lies farthest along a direction.
static inline Vec3 support_of_b(const ConvexPair *pair, Vec3 direction)
{
    return point_of_b(pair, convex_support(pair->b, mat3_apply_transposed(pair->axes, direction)));
}

// a's kind must not come before b's. `guess` is an earlier normal, or zero. Once the separation is known to exceed
// `limit` the search stops.
SeparatingAxis convex_axis(const ConvexPair *pair, Vec3 guess, float limit);

// The points within `margin` of touching, across an axis that is itself within it. There is at least one.
void convex_manifold(const ConvexPair *pair, const SeparatingAxis *axis, float margin, LocalManifold *result);
