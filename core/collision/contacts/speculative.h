// A contact with the forecast of its motion over the coming tick.
#pragma once

#include "collision/contacts/body_pair.h"
#include "collision/contacts/narrow_phase.h"

typedef struct {
    const ContactUpdate *update;
    Contact *pair;
    const BodyTraits *a, *b;
    ShapePair shapes;
    float margin, slop;
    Vec3 advance;                              // of b's centre against a's, over the coming tick
    Vec3 rotation_vector_a, rotation_vector_b; // likewise
} SpeculativePair;

static inline BodyPair forecast_bodies(const SpeculativePair *forecast)
{
    return (BodyPair){forecast->update->bodies, forecast->pair->a, forecast->pair->b};
}

static inline Vec3 advance_seen_from_a(const SpeculativePair *forecast)
{
    return vec3_sub(forecast->advance, vec3_cross(forecast->rotation_vector_a, narrow(forecast->shapes.offset)));
}

// How much a point's separation grows in the coming tick.
static inline float separation_change(const SpeculativePair *forecast, Vec3 normal, Vec3 position)
{
    Vec3 of_a = vec3_cross(forecast->rotation_vector_a, vec3_add(position, narrow(forecast->shapes.offset)));
    return vec3_dot(normal,
                    vec3_sub(vec3_add(forecast->advance, vec3_cross(forecast->rotation_vector_b, position)), of_a));
}

// Times count ticks from now.
static inline void forecast_paths(const SpeculativePair *forecast, Trajectory *a, Trajectory *b)
{
    const ShapePair *shapes = &forecast->shapes;
    *a = (Trajectory){
        .shape = shapes->a, .rotation = shapes->rotation_a, .angular_velocity = forecast->rotation_vector_a};
    *b = (Trajectory){.shape = shapes->b,
                      .center = shapes->offset,
                      .rotation = shapes->rotation_b,
                      .velocity = forecast->advance,
                      .angular_velocity = forecast->rotation_vector_b};
}

// For a pair that is not just two convex solids. Leaves in scratch->local_manifolds the manifolds out to `ahead` beyond
// the margin, and returns a lower bound on the separation. If they were taken at another position, it moves
// shapes.offset there. `ahead` is the pair's `reach`, or 0 if the pair is too fast for the solver.
float collide_speculative_concave(SpeculativePair *forecast, float reach, float ahead, TestBudget *budget,
                                  CollideScratch *scratch);

// For a tracked contact, whose bodies move so at the start of a substep. The update's duration is that substep.
SpeculativePair forecast_substep(const ContactUpdate *update, Contact *contact, const BodyMotion *a,
                                 const BodyMotion *b);

// Leaves in scratch->local_manifolds what the solver needs for that substep, in which the surfaces may move by `reach`,
// and sets the offset that they go with. Returns a lower bound on the separation.
float collide_for_substep(SpeculativePair *forecast, float reach, CollideScratch *scratch);

// Whether the pair bears a load and turns too fast for its manifolds to last a tick.
bool outruns_manifolds(const SpeculativePair *forecast);

// Marks the contact as tracked, and adds manifolds that bear nothing, for the solver to fill.
void hand_to_solver(const SpeculativePair *forecast, LocalManifoldArray *local_manifolds);
