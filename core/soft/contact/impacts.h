// The last word on a tick: whatever would have crossed on its straight way from where it began is stopped short, first
// by impulses and then in rigid zones (Bridson, Fedkiw and Anderson 2002).
#pragma once

#include "soft/contact/repulsion.h"
#include "soft/contact/zones.h"

// Two bodies that are near each other, or a body and itself.
typedef struct {
    SoftBody *a, *b;
} SoftMeeting;

typedef struct {
    ARRAY(SoftMeeting) meetings;
    ARRAY(SoftBody *) bodies;
    ImpactZones zones;
} ImpactSolver;

// Where points went much as expected, only the close ones of `pairs` are tested. Bodies that it cannot keep from
// crossing are marked as tangled.
void impacts_resolve(ImpactSolver *solver, const SoftMeeting *meetings, uint32_t count, const NearPairArray *pairs,
                     const SoftClock *clock);
void impact_solver_free(ImpactSolver *solver);
