// Where two shapes touch: up to four points that share a normal.
#pragma once

#include "base/array.h"
#include "math/vector.h"

enum { MAX_MANIFOLD_POINTS = 4 };

typedef struct {
    Vec3 position;    // midway between the surfaces
    float separation; // along the normal; negative where they overlap
} ManifoldPoint;

typedef struct {
    Vec3 normal; // from a to b
    uint32_t count;
    ManifoldPoint points[MAX_MANIFOLD_POINTS];
} LocalManifold;

typedef ARRAY(LocalManifold) LocalManifoldArray;

// Fills the patch, whose normal is set, with the deepest of the points and those that span the most area with it.
void local_manifold_reduce(LocalManifold *result, const ManifoldPoint *points, uint32_t count);

static inline float local_manifold_separation(const LocalManifold *contact)
{
    float least = FLT_MAX;
    for (uint32_t i = 0; i < contact->count; i++)
        least = minf(least, contact->points[i].separation);
    return least;
}
