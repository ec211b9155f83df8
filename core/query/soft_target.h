// One soft body against a ray, a point or a shape. Each charges the thread's work meter, and allocates nothing.
#pragma once

#include "carom/query.h"
#include "query/placed_shape.h"
#include "query/soft_bounds.h"

typedef struct {
    SoftView view;
    const FittedTree *fitted;
} SoftTarget;

static inline SoftTarget soft_target_at(const SoftState *state, const SoftBounds *bounds, uint32_t index)
{
    assert(bounds->count == state->records.count);
    return (SoftTarget){soft_view_at(state, index), &bounds->items[index]};
}

// These two return a hit whose `body` is 0 if there is none within the limit. The direction has unit length.
carom_hit soft_raycast(const SoftTarget *target, Dvec3 origin, Dvec3 direction, double limit);
carom_hit soft_closest(const SoftTarget *target, Dvec3 point, double limit);

// Whether a shape that is no compound touches it, or lies within it.
bool soft_overlaps(const SoftTarget *target, const PlacedShape *leaf);

// The centre and radius of a sphere that holds it.
static inline double soft_target_sphere(const SoftTarget *target, Dvec3 *center)
{
    Aabb box = target->fitted->boxes.items[0];
    *center = dvec3_add(target->fitted->origin, widen(aabb_center(box)));
    return dvec3_distance(widen(box.low), widen(box.high)) / 2;
}
