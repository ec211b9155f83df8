// The order of a solve, by graph colouring. Constraints of one colour share no movable body, so they can be solved in
// any order, in any SIMD lanes and on any threads, with the same result.
#pragma once

#include "dynamics/solver/batches.h"
#include "dynamics/solver/kernels.h"

typedef struct {
    BatchSet batch_set;
    ARRAY(Range) colors; // of blocks
    IndexArray tracked_blocks, tracked_contacts;
    IndexArray watched_blocks; // those in which impacts are looked for
    ARRAY(ConstraintBlock) blocks;
    ARRAY(PlannedConstraint) constraints;
    IndexArray solver_bodies; // by slot; NONE for padding, and in slot 0, which stands for all static bodies
    size_t memory;            // that the blocks of all batches need
    uint32_t histories;       // for all batches, in floats

    ARRAY(uint64_t) colors_used; // a bit for each colour, by solver body
    IndexArray proxies;          // by body: its latest kinematic proxy
    IndexArray buckets, uncolored;
    ARRAY(IslandConstraint) split_joints;
    IndexArray mechanism_order, spare_order;
} SolvePlan;

// Adds the kinematic proxies that the constraints need to `island_set`, and gives every solver body a slot.
void plan_solve(SolvePlan *plan, IslandSet *island_set, MechanismSet *mechanism_set, const ContactSet *contacts,
                const KernelSet *kernels, uint32_t workers);
void solve_plan_free(SolvePlan *plan);
