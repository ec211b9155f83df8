// The forces that depend on how a body lies: those in its own frame, and those of water. They are added to its pull for
// the length of a step and then taken off again, so they are no part of the state.
#pragma once

#include "base/jobs.h"
#include "dynamics/graph/graph.h"

// A body that has such forces, with what it had without them.
typedef struct {
    uint32_t body;
    float mass, inverse_mass;
    Vec3 inverse_root_inertia, pull_force, pull_torque;
} ForcedBody;

// Scratch. A zeroed one is ready.
typedef struct {
    ARRAY(ForcedBody) forced;
    Bitset marked; // empty between steps
} ForcePhase;

// Call the first once the contacts are found, and the second once the bodies have moved, before any is removed.
void begin_forces(ForcePhase *phase, const BodyGraph *graph, const TickSettings *tick, carom_jobs *jobs);
void end_forces(ForcePhase *phase, BodySet *bodies);

void force_phase_free(ForcePhase *phase);
