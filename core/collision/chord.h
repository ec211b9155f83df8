// The motion of a shape b over an interval, as another shape a sees it: a straight line between two poses, and a bound
// on how far the truth strays from that. Everything is in a's centred frame.
//
// Each point of b stays within `stray` of the segment between its two end positions. So a plane of a that b is clear of
// at both ends, by that much, is not crossed in between.
#pragma once

#include "collision/shape_pair.h"

typedef struct {
    const carom_shape *shape; // b
    Dvec3 start;              // of its centre
    Vec3 travel;
    Quat rotations[2]; // at the start and at the end
    float stray;
} Chord;

static inline Chord chord_between(const ShapePair *start, const ShapePair *end, float stray)
{
    Dvec3 center = center_seen_from_a(start);
    return (Chord){start->b,
                   center,
                   narrow(dvec3_sub(center_seen_from_a(end), center)),
                   {quat_multiply(quat_inverse(start->rotation_a), start->rotation_b),
                    quat_multiply(quat_inverse(end->rotation_a), end->rotation_b)},
                   stray};
}

// A box that holds b at all times, about a point that moves evenly along the chord.
static inline Aabb chord_box(const Chord *chord)
{
    return aabb_inflate(
        aabb_union(shape_bounds(chord->shape, chord->rotations[0]), shape_bounds(chord->shape, chord->rotations[1])),
        chord->stray);
}

// The height of b's lowest point along a unit normal at one end of the chord, above b's centre at the start.
static inline float chord_height(const Chord *chord, int end, Vec3 normal)
{
    return (end ? vec3_dot(chord->travel, normal) : 0) -
           shape_reach(chord->shape, quat_unrotate(chord->rotations[end], vec3_negate(normal)));
}
