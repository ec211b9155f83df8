// Finding the features of soft bodies that may meet as their points move in straight lines.
#pragma once

#include "math/four.h"
#include "soft/model/feature_tree.h"

// The boxes at the start and at the end. Those in between hold what moves in them, so a shared motion costs nothing.
typedef struct {
    float4 low[2], high[2];
} moving_box;

typedef struct {
    float4 at[2];
} moving_point;

typedef struct {
    moving_box box;
    float4 least_normal, greatest_normal; // of the faces below, at both ends
    float4 facing, slab;                  // a leaf's mean normal, and the least `heights` of its points along that
    bool fitted, changed;
} sweep_node;

typedef struct {
    const dvec3 *from, *to;
    dvec3 origin; // of the floats
    float pad;
    ARRAY(moving_point) points;
    ARRAY(sweep_node) nodes;
    ARRAY(bool) moved;    // by point, since the last fit
    ARRAY(uint8_t) sides; // two by point, for the search
    dvec3 shifts[2];      // a modal solid's points are within `sways` of where they stand now plus this
    double sways[2];
} soft_sweep;

struct soft_body;

// Fits the body's tree to a motion, and grows every box by `pad`. Everything counts as changed.
void sweep_fit(struct soft_body *body, const dvec3 *from, const dvec3 *to, double pad);

// Leaves as changed only what ends farther than `distance` from where it was expected.
void sweep_mark_strays(struct soft_body *body, const dvec3 *expected, double distance);

// Fits it again where points were marked as moved, and clears the marks. Only that counts as changed.
void sweep_refit(struct soft_body *body);

void sweep_free(soft_sweep *sweep);

// Fits a modal solid's node on first use.
const sweep_node *sweep_fit_lazily(struct soft_body *body, uint32_t index);

// Along an axis: at the start, at the end, and both of those negated.
static inline float4 heights(const moving_point *point, float4 axis)
{
    float4 a = point->at[0] * axis, b = point->at[1] * axis;
    float4 halves = (float4){a[0], b[0], a[1], b[1]} + (float4){a[2], b[2], a[3], b[3]};
    return (halves + (float4){halves[2], halves[3], halves[0], halves[1]}) * (float4){1, 1, -1, -1};
}

static inline moving_box feature_box(const soft_sweep *sweep, const uint32_t *points, uint32_t count)
{
    const moving_point *first = &sweep->points.items[points[0]];
    moving_box box = {{first->at[0], first->at[1]}, {first->at[0], first->at[1]}};
    for (uint32_t i = 1; i < count; i++) {
        const moving_point *point = &sweep->points.items[points[i]];
        box = (moving_box){{float4_min(box.low[0], point->at[0]), float4_min(box.low[1], point->at[1])},
                           {float4_max(box.high[0], point->at[0]), float4_max(box.high[1], point->at[1])}};
    }
    return box;
}
