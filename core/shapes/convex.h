// A convex shape as collision sees it: a core with a support function, grown by a radius.
#pragma once

#include "geometry/hull.h"

// In a pair, the shape of the later kind is a.
typedef enum {
    CONVEX_POINT,   // with a radius, a sphere
    CONVEX_SEGMENT, // with a radius, a capsule
    CONVEX_BOX,
    CONVEX_HULL,
    CONVEX_CYLINDER,
    CONVEX_TRIANGLE,
    CONVEX_HALF_SPACE, // y ≤ 0
} ConvexKind;

typedef struct {
    ConvexKind kind;
    float radius;
    Vec3 half;  // the core's half extents: a segment and a cylinder lie along y
    float size; // the inner radius, which scales tolerances
    const Hull *hull;
    const Vec3 *corners; // a triangle's three
} Convex;

// The support point of the core: its farthest point along a direction. A half-space has none.
Vec3 convex_support(const Convex *convex, Vec3 direction);

// Whether the core is a polytope whose vertex indices fit a byte, as the simplex cache needs.
static inline bool convex_is_indexed(const Convex *convex)
{
    return convex->kind < CONVEX_HULL || (convex->kind == CONVEX_HULL && convex->hull->vertex_count <= 256);
}

// The index of the support vertex. A box's index has a bit for each axis on whose negative side the vertex lies. A
// point and a segment are boxes with no width.
static inline uint32_t convex_farthest_vertex(const Convex *convex, Vec3 direction)
{
    assert(convex->kind <= CONVEX_HULL);
    if (convex->kind == CONVEX_HULL)
        return hull_support(convex->hull, direction);
    return (direction.x < 0) | (direction.y < 0) << 1 | (direction.z < 0) << 2;
}

static inline Vec3 convex_vertex(const Convex *convex, uint32_t vertex)
{
    assert(convex->kind <= CONVEX_HULL);
    assert(vertex < (convex->kind == CONVEX_HULL ? convex->hull->vertex_count : 8));
    static const float sides[2] = {1, -1};
    if (convex->kind == CONVEX_HULL)
        return convex->hull->vertices[vertex];
    return vec3_multiply(convex->half, (Vec3){sides[vertex & 1], sides[vertex >> 1 & 1], sides[vertex >> 2]});
}

// The supporting face of a core: the face, edge or vertex that best faces a direction.
typedef struct {
    Vec3 corners[MAX_FACE_CORNERS]; // anticlockwise about the normal
    uint32_t count;
    Vec3 normal; // if there are three corners or more
} ConvexFace;

void convex_facing(const Convex *convex, Vec3 direction, ConvexFace *face);
