// An island of soft bodies: those that may touch each other or the same dynamic body. They take their steps together,
// on one thread.
#pragma once

#include "soft/contact/repulsion.h"

typedef struct {
    ARRAY(SoftBody *) bodies;
    ARRAY(SoftObstacle *) obstacles; // the dynamic ones, which no other island pushes
    NearPairArray pairs;
    SoftContactArray untangling_contacts; // made once a tick
    SoftContactArray contacts;
    uint32_t steps_wanted, steps_guaranteed; // in this substep; it may take the second whatever its allowance
    uint64_t step_cost, allowance;           // of one step and for the substep, in the unit of SOLVER_WORK_BASE
} SoftIsland;

// Finds the contacts of the substep that begins at `time`, and what its steps will cost. The obstacles must stand as it
// begins.
void soft_island_begin_substep(SoftIsland *island, const SoftState *state, SoftObstacle *obstacles,
                               const SoftTick *tick, double time);

// Takes the substep, within the island's allowance. The obstacles keep the impulses that they are given.
void soft_island_solve_substep(SoftIsland *island, const SoftTick *tick);

void soft_island_free(SoftIsland *island);
