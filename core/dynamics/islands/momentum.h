// Gives each isolated group of bodies the angular momentum with which it began the tick.
//
// Impulses are equal and opposite, so they keep linear momentum exactly. But their arms are those of one instant of the
// tick, and in a violent one they miss each other by centimetres. On the ground that is lost among the ground's own
// impulses. In flight or in space it would show, and add up.
#pragma once

#include "base/sort.h"
#include "dynamics/graph/graph.h"
#include "dynamics/islands/islands.h"

// Sums over a group's bodies. Positions and velocities are relative to those of one of them.
typedef struct {
    Dvec3 moment, momentum, angular_momentum; // Σ m x, Σ m v, and Σ m x × v + I w
    double energy;                            // twice the kinetic
} MotionSums;

typedef struct {
    uint32_t first_body;
    double mass;
    MotionSums before, after;
    Dmat3 inertia;     // about the first body's centre, after the tick
    Dvec3 center, fix; // of mass, likewise; and the angular velocity to add about it
} IsolatedGroup;

// Scratch.
typedef struct {
    IndexArray parents; // by island, for union-find
    IndexArray group_of;
    IndexArray members; // solver bodies
    ARRAY(IsolatedGroup) groups;
} MomentumPhase;

// Call it after continuous collision. `impacts` has a key of two bodies for each pair that it let exchange impulses.
void keep_angular_momentum(MomentumPhase *phase, const BodyGraph *graph, const IslandSet *island_set,
                           const KeyArray *impacts, const TickSettings *tick);
void momentum_phase_free(MomentumPhase *phase);
