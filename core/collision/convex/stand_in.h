// What a large convex shape is near a small one.
//
// Floats would blur a small body's contact with a vast shape. So the large one is replaced, in doubles, by a piece that
// is the same around the small one and has its origin there. Where that is a half-space, it also saves the search for
// an axis.
#pragma once

#include "collision/convex/tuning.h"
#include "collision/shape_pair.h"

typedef struct {
    Convex solid;
    Vec3 normal;   // of a half-space, in a's frame
    Vec3 position; // of b's centre: above the half-space, or from the middle of a cropped box in a's axes
} StandIn;

// Whether a may have a flat face that is wider than b.
static inline bool may_have_stand_in(const ShapePair *pair)
{
    return pair->a->radius > LEAST_FACE_RADIUS_RATIO * pair->b->radius;
}

static inline bool is_vast(const ShapePair *pair)
{
    return pair->a->radius > VAST_RADIUS_RATIO * pair->b->radius;
}

// Returns false if a must stand for itself. A separation from the stand-in is exact up to `reach`, and a lower bound
// past that.
bool find_stand_in(const ShapePair *pair, float reach, StandIn *stand_in);
