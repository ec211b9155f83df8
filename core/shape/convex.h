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

// The face, edge or vertex of a core that best faces a direction.
typedef struct {
    vec3 corners[MAX_FACE_CORNERS]; // anticlockwise about the normal
    uint32_t count;
    vec3 normal; // if there are three corners or more
} convex_face;

void convex_facing(const convex *solid, vec3 direction, convex_face *face);
