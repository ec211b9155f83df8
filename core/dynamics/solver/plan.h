// The order of a solve. Links are coloured so that those of one colour share no movable body; they can then be solved
// in any order, in any lanes and on any threads, with one result.
#pragma once

#include "dynamics/islands/islands.h"
#include "dynamics/solver/kernels.h"

typedef struct {
    uint32_t begin, end;
} range;

typedef struct {
    range steady, gyroscopic; // slots
    range colors;
    bool has_joints;
} substep_class_plan;

typedef struct {
    substep_class_plan substep_classes[SUBSTEP_CLASSES];
    ARRAY(range) colors; // of blocks
    ARRAY(constraint_block) blocks;
    ARRAY(planned_constraint) constraints;
    index_array solver_bodies; // of each slot; NONE for the still world in slot 0, and for padding
    size_t memory;             // that the blocks need

    ARRAY(uint64_t) colors_used; // by each member
    index_array proxies;         // the latest of each body
    index_array buckets, uncolored;
} solve_plan;

// Adds the guests that links need to `found`, and gives every member a slot.
void plan_solve(solve_plan *plan, island_set *found, const kernel_set *kernels);
void solve_plan_free(solve_plan *plan);
