// Two convex solids: first the axis that best separates them, then the patch across it. All is in the frame of a.
#pragma once

#include "collision/local_manifold.h"
#include "shapes/convex.h"

// The vertices that were nearest when a pair was last looked at. A zeroed one knows nothing.
typedef struct {
    uint8_t of_a[3], of_b[3];
    uint16_t count;
} vertex_hint;

typedef struct {
    const convex *a, *b;
    vec3 position;     // of b
    mat3 axes;         // of b
    vertex_hint *hint; // read and rewritten, unless NULL
} convex_pair;

typedef struct {
    vec3 normal;      // from a to b
    float separation; // along the normal, so never more than their distance; negative where they overlap
    vec3 point;       // midway between the nearest or deepest points
    bool has_point;
} separating_axis;

static inline vec3 point_of_b(const convex_pair *pair, vec3 local)
{
    return vec3_add(pair->position, mat3_apply(pair->axes, local));
}

// The point of b's core that lies farthest along a direction.
static inline vec3 support_of_b(const convex_pair *pair, vec3 direction)
{
    return point_of_b(pair, convex_support(pair->b, mat3_apply_transposed(pair->axes, direction)));
}

// a's kind must not come before b's. `guess` is an earlier normal, or zero. Once the separation is known to exceed
// `limit` the search stops.
separating_axis convex_axis(const convex_pair *pair, vec3 guess, float limit);

// The points within `margin` of touching, across an axis that is itself within it. There is at least one.
void convex_manifold(const convex_pair *pair, const separating_axis *axis, float margin, local_manifold *result);
