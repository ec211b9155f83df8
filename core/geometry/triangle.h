// Closest points and rays on triangles and segments. Each takes triangles with no area, and segments with no length.
#pragma once

#include "math/precise.h"

typedef struct {
    dvec3 corners[3];
} triangle;

// The normal, at a length of twice the area.
static inline dvec3 triangle_cross(const triangle *face)
{
    return dvec3_cross(dvec3_sub(face->corners[1], face->corners[0]), dvec3_sub(face->corners[2], face->corners[0]));
}

static inline dvec3 triangle_centroid(const triangle *face)
{
    return dvec3_scale(dvec3_add(dvec3_add(face->corners[0], face->corners[1]), face->corners[2]), 1.0 / 3);
}

typedef struct {
    dvec3 point;
    double weights[3]; // of the corners; one is exactly zero on an edge, and two are at a corner
} triangle_point;

triangle_point triangle_closest(const triangle *face, dvec3 point);

typedef struct {
    double along_a, along_b; // from 0 to 1
    dvec3 offset;            // from the point on a to the point on b
} segment_pair;

segment_pair segments_closest(dvec3 a_start, dvec3 a_end, dvec3 b_start, dvec3 b_end);

// A ray, prepared so that it cannot pass between triangles that share an edge (Woop, Benthin and Wald 2013).
typedef struct {
    dvec3 origin;
    dmat3 shear; // its columns measure a point across the ray, twice, and along it
} triangle_ray;

// The direction must not be zero. Distances are in multiples of its length.
triangle_ray triangle_ray_from(dvec3 origin, dvec3 direction);

// Whether the ray meets either side of the triangle at a distance from 0 to `reach`.
bool triangle_ray_hit(const triangle *face, const triangle_ray *ray, double reach, double *distance);
