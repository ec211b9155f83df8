// The convex solids that collision works on: a core, grown by a radius.
#pragma once

#include "geometry/hull.h"

// Pairs are handled with the later kind first.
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
    float size; // a typical length, which scales tolerances
    const Hull *hull;
    const Vec3 *corners; // a triangle's three
} Convex;

// The point of the core that lies farthest along a direction. Not for a half-space.
Vec3 convex_support(const Convex *solid, Vec3 direction);

// Whether the core has at most 256 vertices, which the two functions below then name by number.
static inline bool convex_is_indexed(const Convex *solid)
{
    return solid->kind < CONVEX_HULL || (solid->kind == CONVEX_HULL && solid->hull->vertex_count <= 256);
}

// A box's vertex has a bit for each axis on whose negative side it lies.
static inline uint32_t convex_farthest_vertex(const Convex *solid, Vec3 direction)
{
    if (solid->kind == CONVEX_HULL)
        return hull_support(solid->hull, direction);
    return (direction.x < 0) | (direction.y < 0) << 1 | (direction.z < 0) << 2;
}

static inline Vec3 convex_vertex(const Convex *solid, uint32_t vertex)
{
    static const float sides[2] = {1, -1};
    if (solid->kind == CONVEX_HULL)
        return solid->hull->vertices[vertex];
    return vec3_multiply(solid->half, (Vec3){sides[vertex & 1], sides[vertex >> 1 & 1], sides[vertex >> 2]});
}

// The face, edge or vertex of a core that best faces a direction.
typedef struct {
    Vec3 corners[MAX_FACE_CORNERS]; // anticlockwise about the normal
    uint32_t count;
    Vec3 normal; // if there are three corners or more
} ConvexFace;

void convex_facing(const Convex *solid, Vec3 direction, ConvexFace *face);
