// The vehicles' part of a tick. Wheels are no bodies: each is cast at the ground once a tick, and before every substep
// of the solver a vehicle works out the forces of its wheels and pushes its body and their ground.
#pragma once

#include "base/id_map.h"
#include "base/jobs.h"
#include "dynamics/graph/graph.h"
#include "vehicle/rig.h"

typedef struct {
    WheelArray wheels; // the state

    // Scratch, for the vehicles that are awake.
    ARRAY(VehicleRig) rigs;
    ARRAY(WheelRig) wheel_rigs;
    Bitset rigged;      // their bodies
    IndexArray sharers; // by body: how many wheels stand on it. Zero between ticks.
} VehicleSet;

// Wakes the vehicles whose ground has moved or gone, casts the wheels, and wakes what they stand on.
void vehicles_begin_tick(VehicleSet *set, const BodyGraph *graph, const IdMap *ids, const TickSettings *tick,
                         carom_jobs *jobs);

void vehicles_solve_substep(VehicleSet *set, Solver *solver, const BodySet *bodies, float substep, carom_jobs *jobs);

// After the last substep, while the solver still has the bodies.
void vehicles_end_substeps(VehicleSet *set, const Solver *solver, const BodySet *bodies, carom_jobs *jobs);

// Before islands are put to sleep: a vehicle and its ground rest only together, and not under throttle.
void vehicles_share_rest(const VehicleSet *set, BodySet *bodies);

void vehicles_free_scratch(VehicleSet *set);
