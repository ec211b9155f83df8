// Boxes about the nodes of each soft body's feature tree, as the body stands between ticks. They are derived from the
// state, as the broad phase is, so whatever moves a body's points must fit its boxes again.
#pragma once

#include "soft/state/state.h"

typedef struct {
    Dvec3 origin;      // of the boxes, so that they are precise anywhere in the world
    ARRAY(Aabb) boxes; // by node; they allow for the body's radius
} FittedTree;

// By a soft body's index. A zeroed one is empty.
typedef ARRAY(FittedTree) SoftBounds;

// For a body that was just added to the state. If memory runs out, nothing has changed.
void soft_bounds_insert(SoftBounds *bounds, const SoftState *state, uint32_t index);
void soft_bounds_erase(SoftBounds *bounds, uint32_t index);
void soft_bounds_fit(SoftBounds *bounds, const SoftState *state, uint32_t index);

// After the whole state was replaced.
void soft_bounds_rebuild(SoftBounds *bounds, const SoftState *state);
void soft_bounds_free(SoftBounds *bounds);
