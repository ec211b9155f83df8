// The impact solve. Soft constraints take a hard landing as a wave, which comes back as a rebound. So an island that
// has one is first solved for its velocities alone, rigidly, and with as many passes as that takes.
#pragma once

#include "base/jobs.h"
#include "dynamics/solver/coupling.h"
#include "dynamics/solver/kernels.h"

typedef struct {
    MotionRow before, heading; // as in an ImpulseHistory
    uint32_t slot, island;
} VelocityHistory;

typedef struct {
    MotionRow before; // the impact
    uint32_t slot, island;
    float mass;
} Participant;

typedef struct {
    IndexArray islands;            // the active ones
    IndexArray blocks, colors;     // those that hold an active island, and the colour of each
    ARRAY(VelocityHistory) bodies; // likewise
    IndexArray set_aside;          // all the blocks that take part
    ARRAY(Participant) participants;
    IndexArray struck; // the islands of the last solve_impacts
} Convergence;

// Call it after PASS_FIND_IMPACTS. Solves the islands that it marked, and returns whether there were any.
// Once a substep has had a round of that, further ones are `only_for_bounces`.
bool solve_impacts(const BatchRun *run, bool only_for_bounces);

// That solve only slowed the points so that they just land. Once the bodies have moved, this stops them.
void finish_impacts(const BatchRun *run);

void convergence_free(Convergence *convergence);
