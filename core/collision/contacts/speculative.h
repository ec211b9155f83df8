// A pair as the narrow phase sees it: where it is, and how it will move in the coming tick.
#pragma once

#include "collision/contacts/narrow_phase.h"
#include "collision/dispatch/time_of_impact.h"

typedef struct {
    const ContactUpdate *update;
    Contact *pair;
    const BodyTraits *a, *b;
    ShapePair shapes;
    float margin, slop;
    Vec3 advance, rotation_vector_a,
        rotation_vector_b; // over the coming tick: of b's centre against a's, and of each body
} SpeculativePair;

static inline Vec3 advance_seen_from_a(const SpeculativePair *view)
{
    return vec3_sub(view->advance, vec3_cross(view->rotation_vector_a, narrow(view->shapes.offset)));
}

// How much a point's separation grows in the coming tick.
static inline float opening(const SpeculativePair *view, Vec3 normal, Vec3 position)
{
    Vec3 of_a = vec3_cross(view->rotation_vector_a, vec3_add(position, narrow(view->shapes.offset)));
    return vec3_dot(normal, vec3_sub(vec3_add(view->advance, vec3_cross(view->rotation_vector_b, position)), of_a));
}

// Times count ticks from now.
static inline void forecast_paths(const SpeculativePair *view, Trajectory *a, Trajectory *b)
{
    const ShapePair *shapes = &view->shapes;
    *a = (Trajectory){.shape = shapes->a, .rotation = shapes->rotation_a, .angular_velocity = view->rotation_vector_a};
    *b = (Trajectory){.shape = shapes->b,
                      .center = shapes->offset,
                      .rotation = shapes->rotation_b,
                      .velocity = view->advance,
                      .angular_velocity = view->rotation_vector_b};
}

// Leaves in scratch->patches those of a pair that is not just two convex solids, out to `ahead` beyond its margin, and
// returns a lower bound on its separation. Moves view->shapes.offset to where the patches were taken, if the solver
// must measure from there. `ahead` is the pair's `reach`, or 0 if it is too fast for the solver.
float collide_speculative_concave(SpeculativePair *view, float reach, float ahead, TestBudget *budget,
                                  CollideScratch *scratch);
