// Contact among soft bodies, and of each with itself: the first of Bridson, Fedkiw and Anderson's three defences.
#pragma once

#include "soft/contact/pairs.h"
#include "soft/contact/rows.h"

// Two features that may touch within the tick.
typedef struct {
    feature_pair pair;
    dvec3 normal; // towards the first, as last seen; it tells the sides apart if they cross
    double gap;   // that they keep
    double depth; // of a point behind a solid's face
    bool close;   // it would come so near that it might cross, even if its points go much as expected
    bool steady;  // it will slide so little that the sites found now serve all through the tick
    double weights[2][3];
} near_pair;

typedef struct {
    soft_surface_point surface_points[2];
    contact_row row;
    bool backed[2];
    bool parting; // it draws a tangle apart, with a limited force, as a pin may hold that fast
} soft_contact;

typedef ARRAY(near_pair) near_pair_array;
typedef ARRAY(soft_contact) soft_contact_array;

// Fills in the sites where two features come nearest, given their bodies' points, and returns the way from the second
// to the first.
dvec3 nearest_surface_points(const feature_pair *pair, const dvec3 *a_points, const dvec3 *b_points,
                             soft_surface_point surface_points[2]);

// Whether the two may pass through each other: both are in a tangle, or either is overstretched.
bool pair_is_loose(const feature_pair *pair);

// What to pad a body's sweep by, from where it stands to where it is heading, for repulsion_find.
double repulsion_reach(const soft_body *body);

// How far a point may end from where it was heading, with no pair crossing but those that are `close`.
double repulsion_leeway(const soft_body *body);

// Returns false if there were too many to find them all.
bool repulsion_find(soft_body *a, soft_body *b, near_pair_array *pairs);

// Appends a contact if the pair may touch within the substep.
void repulsion_refresh(near_pair *near, double substep, soft_contact_array *contacts);

// Lends the backing of what lies on something fixed to the layers that lie on it.
void repulsion_stack(const soft_contact_array *contacts);

void repulsion_prepare(soft_contact_array *contacts);
void repulsion_solve(soft_contact_array *contacts, step_moment moment);
