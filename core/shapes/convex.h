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
} convex_kind;

typedef struct {
    convex_kind kind;
    float radius;
    vec3 half;  // the core's half extents: a segment and a cylinder lie along y
    float size; // a typical length, which scales tolerances
    const hull *hull;
    const vec3 *corners; // a triangle's three
} convex;

// The point of the core that lies farthest along a direction. Not for a half-space.
vec3 convex_support(const convex *solid, vec3 direction);

// Whether the core has at most 256 vertices, which the two functions below then name by number.
static inline bool convex_is_numbered(const convex *solid)
{
    return solid->kind < CONVEX_HULL || (solid->kind == CONVEX_HULL && solid->hull->vertex_count <= 256);
}

// A box's vertex has a bit for each axis on whose negative side it lies.
static inline uint32_t convex_farthest_vertex(const convex *solid, vec3 direction)
{
    if (solid->kind == CONVEX_HULL)
        return hull_support(solid->hull, direction);
    return (direction.x < 0) | (direction.y < 0) << 1 | (direction.z < 0) << 2;
}

static inline vec3 convex_vertex(const convex *solid, uint32_t vertex)
{
    static const float sides[2] = {1, -1};
    if (solid->kind == CONVEX_HULL)
        return solid->hull->vertices[vertex];
    return vec3_multiply(solid->half, (vec3){sides[vertex & 1], sides[vertex >> 1 & 1], sides[vertex >> 2]});
}

// The face, edge or vertex of a core that best faces a direction.
typedef struct {
    vec3 corners[MAX_FACE_CORNERS]; // anticlockwise about the normal
    uint32_t count;
    vec3 normal; // if there are three corners or more
} convex_face;

void convex_facing(const convex *solid, vec3 direction, convex_face *face);
