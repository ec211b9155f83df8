// Soft bodies that may touch each other or the same dynamic body, and so take their steps together.
#pragma once

#include "soft/contact/repulsion.h"

typedef struct {
    ARRAY(SoftBody *) bodies;
    ARRAY(SoftObstacle *) obstacles; // the dynamic ones, which no other group pushes
    NearPairArray pairs;
    SoftContactArray partings; // of tangles
    SoftContactArray contacts;
    uint32_t steps_wanted, steps_guaranteed; // in this substep; the second whatever the allowance
    uint64_t step_cost, allowance;           // of one step and for the substep, in the unit of SOLVER_WORK_BASE
} SoftGroup;

// Finds the contacts of the substep that begins at `time`, and what its steps will cost. The obstacles must stand as it
// begins.
void group_begin_substep(SoftGroup *group, const SoftState *state, SoftObstacle *obstacles, const SoftClock *clock,
                         double time);

// Takes the substep, within the group's allowance. The obstacles keep the impulses that they are given.
void group_solve_substep(SoftGroup *group, const SoftClock *clock);

void group_free(SoftGroup *group);
