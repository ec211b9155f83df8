// The methods that convex_axis chooses among.
#pragma once

#include "collision/convex/convex_pair.h"

// GJK, for any two convex shapes but a half-space.
SeparatingAxis gjk_axis(const ConvexPair *pair, Vec3 guess, float limit);

// EPA, for cores that overlap. Returns the direction of least penetration, from a to b.
Vec3 epa_axis(const ConvexPair *pair, Vec3 start, float tolerance);

// The separating axis test, for two boxes.
SeparatingAxis box_sat_axis(const ConvexPair *pair, float limit);

// For spheres and capsules, whose cores lie along these directions. It works in any frame about a's centre.
SeparatingAxis segments_axis(const ConvexPair *pair, Vec3 direction_a, Vec3 direction_b);

// For a cylinder and anything but a sphere, by the features that have a closed form. Returns false, and leaves `axis`
// unusable, if none proves to be the nearest.
bool find_cylinder_axis(const ConvexPair *pair, Vec3 guess, float limit, SeparatingAxis *axis);

// The scale of the pair's coordinates, and so of their rounding.
static inline float pair_extent(const ConvexPair *pair)
{
    return vec3_largest(pair->a->half) + vec3_largest(pair->b->half) + vec3_largest(vec3_abs(pair->position));
}

// A line segment, by its middle, its unit direction and half its length.
typedef struct {
    Vec3 middle, direction;
    float half;
} Segment;

void nearest_on_segments(Segment a, Segment b, Vec3 *on_a, Vec3 *on_b);

// Makes an axis from the witness points of the two cores, by taking off both radii.
static inline SeparatingAxis axis_between(const ConvexPair *pair, Vec3 normal, Vec3 on_a, Vec3 on_b)
{
    float cores = vec3_dot(vec3_sub(on_b, on_a), normal), separation = cores - pair->a->radius - pair->b->radius;
    return (SeparatingAxis){normal, separation, vec3_add_scaled(on_b, normal, -pair->b->radius - separation / 2), true};
}
