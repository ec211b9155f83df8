// The order of a solve. Links are coloured so that those of one colour share no movable body; they can then be solved
// in any order, in any lanes and on any threads, with one result.
#pragma once

#include "dynamics/islands/islands.h"
#include "dynamics/solver/kernels.h"

typedef struct {
    uint32_t begin, end;
} Range;

typedef struct {
    Range steady, gyroscopic; // slots
    Range colors;
    bool has_joints;
} SubstepClassPlan;

typedef struct {
    SubstepClassPlan substep_classes[SUBSTEP_CLASSES];
    ARRAY(Range) colors; // of blocks
    ARRAY(ConstraintBlock) blocks;
    ARRAY(PlannedConstraint) constraints;
    IndexArray solver_bodies; // of each slot; NONE for the still world in slot 0, and for padding
    size_t memory;            // that the blocks need

    ARRAY(uint64_t) colors_used; // by each member
    IndexArray proxies;          // the latest of each body
    IndexArray buckets, uncolored;
} SolvePlan;

// Adds the guests that links need to `island_set`, and gives every member a slot.
void plan_solve(SolvePlan *plan, IslandSet *island_set, const KernelSet *kernels);
void solve_plan_free(SolvePlan *plan);
