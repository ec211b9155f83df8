// The arguments and results that all narrow-phase routines share, whatever the shapes.
#pragma once

#include "collision/box_pairs.h"
#include "shapes/shape.h"

// Two shapes, each in its centred frame: its own frame, moved to its centre of mass. b should be the smaller or the
// moving one. Results are in world axes and relative to b's centre, so they stay precise however large a is.
typedef struct {
    const carom_shape *a, *b;
    Quat rotation_a, rotation_b;
    Dvec3 offset; // from a's centre to b's

    // The motion of b that contacts are to foresee, as a sees it, or zero. Each part and triangle adds to the margin
    // only what this closes there.
    Vec3 advance, rotation_vector; // about b's centre
} ShapePair;

static inline Dvec3 center_seen_from_a(const ShapePair *pair)
{
    return dquat_unrotate(dquat_unit(widen_rotation(pair->rotation_a)), pair->offset);
}

// An upper bound on how far that rotation moves b's surface.
static inline float pair_turning(const ShapePair *pair)
{
    return shape_rotation_bound(pair->b, pair->rotation_b, pair->rotation_vector);
}

// The same pair with a and b exchanged.
static inline ShapePair pair_swapped(const ShapePair *pair)
{
    Vec3 advance = vec3_sub(vec3_cross(pair->rotation_vector, narrow(pair->offset)), pair->advance);
    return (ShapePair){pair->b,
                       pair->a,
                       pair->rotation_b,
                       pair->rotation_a,
                       dvec3_negate(pair->offset),
                       advance,
                       vec3_negate(pair->rotation_vector)};
}

// An upper bound on how far the whole motion moves the surfaces against each other, where they are near.
static inline float pair_reach(const ShapePair *pair)
{
    ShapePair seen = pair->a->radius < pair->b->radius ? pair_swapped(pair) : *pair;
    return vec3_length(seen.advance) + pair_turning(&seen);
}

// Moves a pair from a compound, which is a or b, to a part at `place` in it. Returns the shift from centre to centre.
static inline Vec3 pair_enter_part(ShapePair *pair, bool of_b, const carom_shape *part, Transform place)
{
    Quat *rotation = of_b ? &pair->rotation_b : &pair->rotation_a;
    Vec3 shift = quat_rotate(*rotation, place.position);
    *(of_b ? &pair->b : &pair->a) = part;
    *rotation = quat_multiply(*rotation, place.rotation);
    pair->offset = dvec3_add_scaled(pair->offset, widen(shift), of_b ? 1 : -1);
    if (of_b)
        pair->advance = vec3_add(pair->advance, vec3_cross(pair->rotation_vector, shift));
    return shift;
}

// A pair's share of the world's `budget`, in bounding-volume tests of concave shapes. A pair that runs out gets coarser
// contacts.
typedef struct {
    uint32_t allowed, spent;
    bool ran_out;
} TestBudget;

typedef struct ConcaveScratch ConcaveScratch;

// Running totals, which collision only adds to. A call's share depends on its arguments alone, so the sum over all
// threads is the same for any number of threads.
typedef struct {
    uint64_t triangle_tests; // a triangle against a convex shape, or against another triangle
    uint64_t toi_samples;    // separations measured by time-of-impact searches
} CollideCounters;

// Where two shapes touched a moment ago.
typedef struct {
    Vec3 position, normal;
} KnownContact;

enum { MAX_KNOWN_CONTACTS = 8 };

// One thread's working memory. A zeroed one is ready.
typedef struct {
    CollideCounters counters;
    LocalManifoldArray local_manifolds;
    ConcaveScratch *concave;
    BoxKernel *collide_boxes;               // for the parts of compounds; may be NULL
    KnownContact known[MAX_KNOWN_CONTACTS]; // of the pair in hand; its parts start their searches from these
    uint32_t known_count;
} CollideScratch;

// The signed distance from a point to a shape, in the shape's centred frame.
typedef struct {
    float distance; // negative inside a solid
    Vec3 normal;    // outwards; for an open mesh, towards the point
} SurfaceDistance;
