// All of a world's soft bodies, and their tick:
//
//   soft_open, soft_gather, soft_obstacle_for and soft_meet for what is near each awake one, soft_plan;
//   for each substep, soft_push, the rigid solver's substep, soft_follow;
//   soft_finish.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "bvh/box_tree.h"
#include "dynamics/solver/coupling.h"
#include "soft/contact/impacts.h"
#include "soft/contact/untangle.h"
#include "soft/group.h"

// What a soft body's definition points to.
typedef struct {
    ARRAY(Dvec3) velocities;
    ARRAY(carom_pin) pins;
} SoftReport;

// A zeroed one is empty. All but `state` is scratch.
typedef struct {
    SoftState state;
    SoftClock clock;
    SoftWork work; // of the last tick
    uint32_t substeps_done;
    ARRAY(SoftBody) bodies; // at least one for each record
    ARRAY(SoftBody *) awake;
    ARRAY(SoftMeeting) meetings;
    BoxTree sleepers;
    KeyArray order;
    IndexArray parents;            // by body, towards the first of its group
    ARRAY(SoftObstacle) obstacles; // the first is the world itself, for pins
    IndexArray obstacle_places;    // by slot
    NearPairArray pairs;
    SoftContactArray partings;
    ARRAY(SoftGroup) groups;
    uint32_t group_count;
    TangleFinder tangles;
    ImpactSolver impacts;
    ARRAY(SoftReport) reports;
} SoftSet;

void soft_open(SoftSet *set, SoftClock clock);

// A box of the broad phase that holds the given one.
Aabb soft_box_in_world(Dvec3 low, Dvec3 high);

// Lists the awake bodies, and wakes those that they come near.
void soft_gather(SoftSet *set);

// The obstacle for a rigid body's slot. One that is new to this tick has only its slot set, for the caller to fill in.
SoftObstacle *soft_obstacle_for(SoftSet *set, uint32_t slot);
void soft_obstacle_load(SoftObstacle *obstacle, const CoupledBody *body);

// Makes the obstacle a neighbour of the body. Pins' obstacles must exist too, but need not be neighbours.
void soft_meet(SoftSet *set, SoftBody *body, SoftObstacle *obstacle);

// Finds what may touch among soft bodies, and which of them must step together. `audit` looks for tangles in all.
void soft_plan(SoftSet *set, bool audit);

// Whether the body may touch a neighbour within the tick.
bool soft_may_touch(SoftSet *set, SoftBody *body, SoftNeighbour *neighbour);

void soft_push(SoftSet *set, Solver *solve, carom_jobs *jobs);
void soft_follow(SoftSet *set, const Solver *solve);

// Whether a rigid body stood on a soft one in the tick.
bool soft_upholds(const SoftSet *set, uint32_t slot);

// Keeps bodies from crossing, and puts to sleep those that have been still with all that is near them.
void soft_finish(SoftSet *set, bool may_sleep);

void soft_free_scratch(SoftSet *set);

// Bodies are joined into sets, each named by its lowest index.
void soft_part_all(SoftSet *set);
uint32_t soft_first_of(SoftSet *set, uint32_t index);
void soft_join(SoftSet *set, uint32_t a, uint32_t b);
