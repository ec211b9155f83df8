// The ways of finding a separating axis that convex_axis chooses among.
#pragma once

#include "collision/convex/convex_pair.h"

// For any two solids but a half-space.
separating_axis gjk_axis(const convex_pair *pair, vec3 guess, float limit);

// For cores that overlap: the direction in which b gets out soonest.
vec3 penetration_axis(const convex_pair *pair, vec3 start, float tolerance);

separating_axis box_axis(const convex_pair *pair, float limit);

// The nearest points of two segments, each given by its middle, its unit direction and half its length.
typedef struct {
    vec3 middle, direction;
    float half;
} segment;

void nearest_on_segments(segment a, segment b, vec3 *on_a, vec3 *on_b);

// From two points of the cores that face each other along the normal.
static inline separating_axis axis_between(const convex_pair *pair, vec3 normal, vec3 on_a, vec3 on_b)
{
    float cores = vec3_dot(vec3_sub(on_b, on_a), normal), separation = cores - pair->a->radius - pair->b->radius;
    return (separating_axis){normal, separation, vec3_add_scaled(on_b, normal, -pair->b->radius - separation / 2),
                             true};
}
