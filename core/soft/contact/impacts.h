// Continuous collision among soft bodies, at the end of a tick (Bridson, Fedkiw and Anderson 2002). Each point is taken
// to have moved in a straight line. Features that would have crossed get impulses, and if those do not converge they
// move as rigid impact zones.
#pragma once

#include "soft/contact/repulsion.h"
#include "soft/contact/zones.h"

// Two bodies whose boxes overlap, or a body and itself.
typedef struct {
    SoftBody *a, *b;
} SoftBodyPair;

typedef struct {
    ARRAY(SoftBodyPair) body_pairs;
    ARRAY(SoftBody *) bodies;
    ImpactZones zones;
} ImpactSolver;

// Where points moved as predicted, only the `close` ones of `pairs` are tested; elsewhere the trees are searched.
// Bodies that still cross are marked as tangled.
void impacts_resolve(ImpactSolver *solver, const SoftBodyPair *body_pairs, uint32_t count, const NearPairArray *pairs,
                     const SoftTick *tick);
void impact_solver_free(ImpactSolver *solver);
