// Closest points and rays on triangles and segments. Every function accepts triangles with no area and segments with no
// length.
#pragma once

#include "math/precise.h"

typedef struct {
    Dvec3 corners[3];
} Triangle;

// The normal, at a length of twice the area.
static inline Dvec3 triangle_cross(const Triangle *face)
{
    return dvec3_cross(dvec3_sub(face->corners[1], face->corners[0]), dvec3_sub(face->corners[2], face->corners[0]));
}

static inline Dvec3 triangle_centroid(const Triangle *face)
{
    return dvec3_scale(dvec3_add(dvec3_add(face->corners[0], face->corners[1]), face->corners[2]), 1.0 / 3);
}

typedef struct {
    Dvec3 point;
    double weights[3]; // of the corners; one is exactly zero on an edge, and two are at a corner
} TrianglePoint;

TrianglePoint triangle_closest(const Triangle *face, Dvec3 point);

typedef struct {
    double along_a, along_b; // from 0 to 1
    Dvec3 offset;            // from the point on a to the point on b
} SegmentPair;

SegmentPair segments_closest(Dvec3 a_start, Dvec3 a_end, Dvec3 b_start, Dvec3 b_end);

// A ray, prepared for the watertight test of Woop, Benthin and Wald (2013), so that it cannot pass between triangles
// that share an edge.
typedef struct {
    Dvec3 origin;
    Dmat3 shear; // its columns give a point's two coordinates across the ray, and one along it
} TriangleRay;

// The direction must not be zero. Distances are in multiples of its length.
TriangleRay triangle_ray_from(Dvec3 origin, Dvec3 direction);

// Whether the ray meets either side of the triangle at a distance from 0 to `reach`.
bool triangle_ray_hit(const Triangle *face, const TriangleRay *ray, double reach, double *distance);
