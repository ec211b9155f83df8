// Tracked contacts, which the solver collides again before each substep.
//
// A manifold is a set of planes, and holds only while its bodies hardly turn. The narrow phase hands over the pairs for
// which that is less than a tick, and those with a jointed body that is about to take a fast or bouncing impact. It
// gives each some manifolds, which keep their places in the plan while their contents change.
#pragma once

#include "collision/contacts/narrow_phase.h"
#include "dynamics/solver/coupling.h"

typedef struct {
    _Alignas(64) CollideScratch collide;
    ARRAY(Manifold) built;
    bool has_elastic;
} Tracker;

typedef struct {
    ContactSet *contacts;
    ARRAY(float) clearances;   // m, by tracked contact: a lower bound on its separation
    ARRAY(float) restitutions; // by manifold
} Tracking;

void begin_tracking(Solver *solver, ContactSet *contacts);

// Updates the manifolds of a batch's tracked contacts for the substep that starts `elapsed` seconds into the tick.
// Returns whether any has restitution.
bool collide_tracked(const BatchRun *run, float elapsed);

void tracker_free(Tracker *tracker);
void tracking_free(Tracking *tracking);
