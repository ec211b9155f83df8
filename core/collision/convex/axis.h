// The ways of finding a separating axis that convex_axis chooses among.
#pragma once

#include "collision/convex/convex_pair.h"

// For any two solids but a half-space.
SeparatingAxis gjk_axis(const ConvexPair *pair, Vec3 guess, float limit);

// For cores that overlap: the direction in which b gets out soonest.
Vec3 penetration_axis(const ConvexPair *pair, Vec3 start, float tolerance);

SeparatingAxis box_axis(const ConvexPair *pair, float limit);

// The nearest points of two segments, each given by its middle, its unit direction and half its length.
typedef struct {
    Vec3 middle, direction;
    float half;
} Segment;

void nearest_on_segments(Segment a, Segment b, Vec3 *on_a, Vec3 *on_b);

// From two points of the cores that face each other along the normal.
static inline SeparatingAxis axis_between(const ConvexPair *pair, Vec3 normal, Vec3 on_a, Vec3 on_b)
{
    float cores = vec3_dot(vec3_sub(on_b, on_a), normal), separation = cores - pair->a->radius - pair->b->radius;
    return (SeparatingAxis){normal, separation, vec3_add_scaled(on_b, normal, -pair->b->radius - separation / 2), true};
}
