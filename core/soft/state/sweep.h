// The bounds of a soft body's tree as its points move in straight lines through a tick.
#pragma once

#include "math/four_vectors.h"
#include "soft/model/feature_tree.h"

// A box at the start and one at the end. Their interpolation holds the points at any time between, so motion that two
// bodies share does not enlarge what is tested.
typedef struct {
    Float4 low[2], high[2];
} MovingBox;

typedef struct {
    Float4 at[2];
} MovingPoint;

typedef struct {
    MovingBox box;
    Float4 least_normal, greatest_normal; // bounds, by component, of the normals of the faces below, at both times
    Float4 facing, slab;                  // a leaf's mean normal, and the least `heights` of its points along that
    bool fitted, changed;
} SweepNode;

// The edges of a leaf that has no faces, one in each lane. The last fills the spare lanes.
typedef struct {
    Vec3x4 ends[2][2]; // at each time
} MovingSegments;

typedef struct {
    const Dvec3 *from, *to;
    Dvec3 origin; // of the floats
    float pad;
    ARRAY(MovingPoint) points;
    ARRAY(SweepNode) nodes;
    ARRAY(MovingSegments) segments; // by node, if the body has no faces
    ARRAY(bool) moved;              // by point, since the last fit
    ARRAY(uint8_t) sides;           // two by point, for the search
    Dvec3 shifts[2]; // at each time, a modal solid's points are within `deviations` of where they are now plus this
    double deviations[2];
} SoftSweep;

struct SoftBody;

// Fits the body's tree to a motion, and grows every box by `pad`. Everything counts as changed.
void sweep_fit(struct SoftBody *body, const Dvec3 *from, const Dvec3 *to, double pad);

// Leaves as changed only what ends farther than `distance` from where it was expected.
void sweep_mark_strays(struct SoftBody *body, const Dvec3 *expected, double distance);

// Fits it again where points were marked as moved, and clears the marks. Only that counts as changed.
void sweep_refit(struct SoftBody *body);

void sweep_free(SoftSweep *sweep);

// Fits a modal solid's node on first use.
const SweepNode *sweep_fit_lazily(struct SoftBody *body, uint32_t index);

// The point's height along an axis: at the start, at the end, and both of those negated, so that one minimum bounds
// both sides.
static inline Float4 heights(const MovingPoint *point, Float4 axis)
{
    Float4 a = point->at[0] * axis, b = point->at[1] * axis;
    Float4 halves = (Float4){a[0], b[0], a[1], b[1]} + (Float4){a[2], b[2], a[3], b[3]};
    return (halves + (Float4){halves[2], halves[3], halves[0], halves[1]}) * (Float4){1, 1, -1, -1};
}

static inline MovingBox feature_box(const SoftSweep *sweep, const uint32_t *points, uint32_t count)
{
    assert(count > 0 && points[0] < sweep->points.count);
    const MovingPoint *first = &sweep->points.items[points[0]];
    MovingBox box = {{first->at[0], first->at[1]}, {first->at[0], first->at[1]}};
    for (uint32_t i = 1; i < count; i++) {
        const MovingPoint *point = &sweep->points.items[points[i]];
        box = (MovingBox){{float4_min(box.low[0], point->at[0]), float4_min(box.low[1], point->at[1])},
                          {float4_max(box.high[0], point->at[0]), float4_max(box.high[1], point->at[1])}};
    }
    return box;
}
