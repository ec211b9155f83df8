// All of a world's soft bodies. A tick calls, in order:
//
//   soft_begin_tick (phases.h), which calls soft_open, soft_gather, soft_add_neighbour and soft_plan;
//   for each substep: soft_solve_substep, the rigid solver's substep, and soft_correct_substep;
//   soft_end_tick, which calls soft_finish; and soft_put_to_sleep, which calls soft_fall_asleep.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "bvh/box_tree.h"
#include "dynamics/solver/coupling.h"
#include "soft/contact/impacts.h"
#include "soft/contact/untangle.h"
#include "soft/island.h"

// The arrays that carom_soft_definition lends to its caller.
typedef struct {
    ARRAY(Dvec3) velocities;
    ARRAY(carom_pin) pins;
} SoftDefinitionArrays;

// A zeroed one is empty. All but `state` is scratch.
typedef struct {
    SoftState state;
    SoftTick tick;
    SoftWork work; // of the last tick
    uint32_t substeps_done;
    bool has_spare_scratch; // as a body has gone
    ARRAY(SoftBody) bodies; // at least one for each record
    ARRAY(SoftBody *) awake;
    ARRAY(SoftBodyPair) body_pairs;
    BoxTree sleepers;
    KeyArray order;
    IndexArray parents;            // of the union-find over bodies; also scratch for queries of box trees
    ARRAY(SoftObstacle) obstacles; // the first is the world itself, for pins
    IndexArray obstacle_indices;   // by a rigid body's slot: its index in `obstacles`, or NONE
    NearPairArray pairs;
    SoftContactArray untangling_contacts;
    ARRAY(SoftIsland) islands;
    uint32_t island_count;
    TangleFinder tangles;
    ImpactSolver impacts;
    ARRAY(SoftDefinitionArrays) definition_arrays;
} SoftSet;

void soft_open(SoftSet *set, SoftTick tick);

// A box of the broad phase that holds the given one.
Aabb soft_box_in_world(Dvec3 low, Dvec3 high);

// Lists the awake bodies, wakes the sleepers that they come near, and finds the pairs of bodies whose boxes overlap.
void soft_gather(SoftSet *set);

// The obstacle for a rigid body's slot. One that is new to this tick has only its slot set, for the caller to fill in.
SoftObstacle *soft_obstacle_for(SoftSet *set, uint32_t slot);
void soft_obstacle_load(SoftObstacle *obstacle, const CoupledBody *body);

// Makes the obstacle a neighbour of the body. Pins' obstacles must exist too, but need not be neighbours.
void soft_add_neighbour(SoftSet *set, SoftBody *body, SoftObstacle *obstacle);

// Finds the pairs of features that may touch in the tick, and forms the islands. With `check_tangles`, it searches
// every body for tangles, and not only those that are marked.
void soft_plan(SoftSet *set, bool check_tangles);

// Whether the body may touch a neighbour within the tick.
bool soft_may_touch(SoftSet *set, SoftBody *body, SoftNeighbour *neighbour);

// Takes the soft bodies' part of a substep, and gives the rigid solver the impulses on its bodies.
void soft_solve_substep(SoftSet *set, Solver *solver, carom_jobs *jobs);
// After the rigid solver's substep, moves points out of the bodies that it sent somewhere unexpected.
void soft_correct_substep(SoftSet *set, const Solver *solver);

// The soft body that held the rigid body up in this tick, or 0.
carom_id soft_upholder(const SoftSet *set, uint32_t slot);

// Applies damping and continuous collision.
void soft_finish(SoftSet *set);

// For the bodies that have been still, with all that is near them.
void soft_fall_asleep(SoftSet *set);

void soft_free_scratch(SoftSet *set);

// A union-find over the bodies. The root of each set is its lowest index.
void soft_sets_reset(SoftSet *set);
uint32_t soft_sets_find(SoftSet *set, uint32_t index);
void soft_sets_unite(SoftSet *set, uint32_t a, uint32_t b);
