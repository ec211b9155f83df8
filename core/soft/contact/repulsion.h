// Repulsion among soft bodies and within each: the first of the three stages of Bridson, Fedkiw and Anderson (2002).
// impacts.h has the other two.
#pragma once

#include "soft/contact/pairs.h"
#include "soft/contact/rows.h"

// Two features that may touch within the tick.
typedef struct {
    FeaturePair pair;
    Dvec3 normal; // towards the first, as last seen; it tells which side is which if they cross
    double gap;   // that they keep
    double depth; // of a point behind a solid's face
    bool close;   // it might cross even if its points move as predicted
    bool steady;  // it slides so little that `weights` serve for the whole tick
    double weights[2][3];
} NearPair;

typedef struct {
    SoftSurfacePoint surface_points[2];
    ContactRow row;
    bool supported[2];
    bool untangling; // it draws a tangle apart, with a limited force
} SoftContact;

typedef ARRAY(NearPair) NearPairArray;
typedef ARRAY(SoftContact) SoftContactArray;

// Finds the closest points of two features, given their bodies' points. Returns the vector from the second to the
// first.
Dvec3 nearest_surface_points(const FeaturePair *pair, const Dvec3 *a_points, const Dvec3 *b_points,
                             SoftSurfacePoint surface_points[2]);

// Whether the two may pass through each other: both are in a tangle, or either is overstretched.
bool pair_passes_through(const FeaturePair *pair);

// The padding that repulsion_find needs on a body's sweep, from its present points to its predicted ones.
double repulsion_reach(const SoftBody *body);

// How far a point may end from its prediction while only the `close` pairs can have crossed.
double repulsion_leeway(const SoftBody *body);

// Appends the pairs that may touch within the tick, or none if the bodies' budgets do not cover them all.
void repulsion_find(SoftBody *a, SoftBody *b, NearPairArray *pairs);

// Appends a contact if the pair may touch within the substep.
void repulsion_refresh(NearPair *near_pair, double substep, SoftContactArray *contacts);

// Passes support up from what lies on something fixed to the layers that lie on it.
void repulsion_propagate_support(const SoftContactArray *contacts);

void repulsion_prepare(SoftContactArray *contacts);
void repulsion_solve(SoftContactArray *contacts, StepMoment moment);
