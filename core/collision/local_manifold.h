// The geometry of a contact manifold: up to four points that share a normal. The manifold that a world stores, with its
// impulses, is in contacts/contacts.h.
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
    uint8_t section_a, section_b; // set only by collide_bodies
} LocalManifold;

typedef ARRAY(LocalManifold) LocalManifoldArray;

// A point that is this share of the manifold's width above the deepest one has a quarter of its weight.
static const float SOFTNESS_IN_SPANS = 0.02f;

// Manifold reduction. Keeps the deepest of the points, and up to three more that span the most area with it. The
// manifold's normal must be set already.
void local_manifold_reduce(LocalManifold *manifold, const ManifoldPoint *points, uint32_t count);

// The least separation of its points, or FLT_MAX if it has none.
static inline float local_manifold_separation(const LocalManifold *manifold)
{
    assert(manifold->count <= MAX_MANIFOLD_POINTS);
    float least = FLT_MAX;
    for (uint32_t i = 0; i < manifold->count; i++)
        least = minf(least, manifold->points[i].separation);
    return least;
}
