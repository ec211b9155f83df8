// The numbers that steer compounds and times of impact. A "margin" is a shape's contact margin (shapes/tuning.h). A
// change to any of them changes how bodies move.
#pragma once

// ---- Pairs of shapes

// Spheres whose centres are nearer than this, in metres, have no direction between them.
static const float CONCENTRIC_DISTANCE = 1e-15f;

// ---- Compounds

// The wide kernel takes about as long as this many pairs of boxes take one by one.
enum { LEAST_WIDE_BOX_PAIRS = 3 };

// Two parts' manifolds may merge if their normals are within this (0.26°),
static const float COPLANAR_COSINE = 0.99999f;

// and all their points are within this share of the margin of touching.
static const float COPLANAR_IN_MARGINS = 0.1f;

// In a merged manifold, a point within this share of that tolerance of the deepest is as deep.
static const float LEVEL_DEPTH = 0.01f;

// The outermost such point is made deeper by this share of the tolerance, so that the reduction starts from it.
static const float OUTERMOST_BIAS = 1e-3f;

// Two parts push a shape into each other if their normals are opposite to within this (26°),
static const float SEAM_OPPOSED_COSINE = 0.9f;

// and both overlap it by this many margins.
static const float SEAM_DEPTH_IN_MARGINS = 2;

// A shape that is nearer than this share of that depth to the compound's centre has no side, and leaves by any.
static const float SEAM_CENTRED = 0.1f;

// ---- Time of impact

// A search among parts or triangles is cut into intervals in which the shapes turn by this many radians. A point then
// strays from its chord by 3% of its arm.
static const float TOI_INTERVAL_ANGLE = 0.5f;

// Past this many, the intervals turn farther and their casts cull less.
enum { TOI_MAX_INTERVALS = 8 };

// A shape hits a triangle once it overlaps it by this share of its inner radius, however deep it was allowed to sink.
static const float TOI_TRIANGLE_DEPTH = 0.9f;

// Steps of conservative advancement on one pair of leaves. Only a spinning shape that grazes another needs more.
enum { TOI_MAX_ADVANCES = 200 };

// Steps of the root finder. Every second one is a bisection, so the bracket shrinks by at least 4,096.
enum { TOI_MAX_ROOT_STEPS = 24 };

// A gap that closes more slowly than this, in m/s, never closes.
static const float TOI_LEAST_CLOSING_SPEED = 1e-12f;

// Concave shapes are sampled by their manifolds, and not their distance, within this share of the smaller one's inner
// radius,
static const float TOI_NEAR_IN_INNER_RADII = 0.5f;

// or within this many of its margins, if that is more.
static const float TOI_NEAR_IN_MARGINS = 2;

// The root finder stops within this share of the slop of its target.
static const float TOI_ROOT_TOLERANCE = 0.05f;

// That target is this share of the slop under the surface, so that shapes which start on it and part do not cross it.
static const float TOI_TARGET_DEPTH = 0.1f;

// Advancement never quite reaches the depth that counts as a hit, so it has arrived within this share of that depth.
static const float TOI_ARRIVAL = 0.25f;
