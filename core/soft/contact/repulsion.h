// Contact among soft bodies, and of each with itself: the first of Bridson, Fedkiw and Anderson's three defences.
#pragma once

#include "soft/contact/pairs.h"
#include "soft/contact/rows.h"

// Two features that may touch within the tick.
typedef struct {
    FeaturePair pair;
    Dvec3 normal; // towards the first, as last seen; it tells the sides apart if they cross
    double gap;   // that they keep
    double depth; // of a point behind a solid's face
    bool close;   // it would come so near that it might cross, even if its points go much as expected
    bool steady;  // it will slide so little that the sites found now serve all through the tick
    double weights[2][3];
} NearPair;

typedef struct {
    SoftSurfacePoint surface_points[2];
    ContactRow row;
    bool backed[2];
    bool parting; // it draws a tangle apart, with a limited force, as a pin may hold that fast
} SoftContact;

typedef ARRAY(NearPair) NearPairArray;
typedef ARRAY(SoftContact) SoftContactArray;

// Fills in the sites where two features come nearest, given their bodies' points, and returns the way from the second
// to the first.
Dvec3 nearest_surface_points(const FeaturePair *pair, const Dvec3 *a_points, const Dvec3 *b_points,
                             SoftSurfacePoint surface_points[2]);

// Whether the two may pass through each other: both are in a tangle, or either is overstretched.
bool pair_is_loose(const FeaturePair *pair);

// What to pad a body's sweep by, from where it stands to where it is heading, for repulsion_find.
double repulsion_reach(const SoftBody *body);

// How far a point may end from where it was heading, with no pair crossing but those that are `close`.
double repulsion_leeway(const SoftBody *body);

// Appends the pairs that may touch within the tick, or none if the bodies' budgets do not cover them all.
void repulsion_find(SoftBody *a, SoftBody *b, NearPairArray *pairs);

// Appends a contact if the pair may touch within the substep.
void repulsion_refresh(NearPair *near, double substep, SoftContactArray *contacts);

// Lends the backing of what lies on something fixed to the layers that lie on it.
void repulsion_stack(const SoftContactArray *contacts);

void repulsion_prepare(SoftContactArray *contacts);
void repulsion_solve(SoftContactArray *contacts, StepMoment moment);
