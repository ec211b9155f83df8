// The last word on a tick: whatever would have crossed on its straight way from where it began is stopped short, first
// by impulses and then in rigid zones (Bridson, Fedkiw and Anderson 2002).
#pragma once

#include "soft/contact/repulsion.h"
#include "soft/contact/zones.h"

// Two bodies that are near each other, or a body and itself.
typedef struct {
    soft_body *a, *b;
} soft_meeting;

typedef struct {
    ARRAY(soft_meeting) meetings;
    ARRAY(soft_body *) bodies;
    impact_zones zones;
} impact_solver;

// Where points went much as expected, only the close ones of `pairs` are tested. Bodies that it cannot keep from
// crossing are marked as tangled.
void impacts_resolve(impact_solver *solver, const soft_meeting *meetings, uint32_t count, const near_pair_array *pairs,
                     const soft_clock *clock);
void impact_solver_free(impact_solver *solver);
