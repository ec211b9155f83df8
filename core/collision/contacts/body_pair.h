// Collision of two bodies, as against two shapes: where their parts differ in material, only some sections meet, and
// each pair of those has its own friction and restitution. Each function is its namesake in dispatch/ for all that
// meet.
#pragma once

#include "collision/contacts/contacts.h"
#include "collision/dispatch/time_of_impact.h"

typedef struct {
    const BodySet *bodies;
    uint32_t a, b;
} BodyPair;

static inline bool materials_meet(Material a, Material b, Meeting meeting)
{
    return a.sensor == (meeting == MEET_SENSOR_A) && b.sensor == (meeting == MEET_SENSOR_B) && filters_pass(a, b);
}

// `shapes` are the two bodies' own, at any poses.
float collide_bodies(BodyPair pair, const ShapePair *shapes, float margin, TestBudget *budget, CollideScratch *scratch);
float body_distance(BodyPair pair, Meeting meeting, const ShapePair *shapes, float limit, CollideScratch *scratch);
ToiResult body_time_of_impact(BodyPair pair, Meeting meeting, const Trajectory *a, const Trajectory *b,
                              const ToiInput *input, CollideScratch *scratch, double *time);

typedef struct {
    float friction, restitution;
} PairMaterial;

// For a manifold from collide_bodies.
PairMaterial manifold_material(BodyPair pair, const LocalManifold *manifold);

// Of the solid part nearest to a point, even on a character.
float friction_near(const BodySet *bodies, uint32_t body, Dvec3 point);
