// All of a world's soft bodies, and their tick:
//
//   soft_open, soft_gather, soft_obstacle_for and soft_meet for what is near each awake one, soft_plan;
//   for each substep, soft_push, the rigid solver's substep, soft_follow;
//   soft_finish.
#pragma once

#include "base/jobs.h"
#include "dynamics/solver/coupling.h"
#include "soft/contact/impacts.h"
#include "soft/contact/untangle.h"
#include "soft/group.h"

// What a soft body's definition points to.
typedef struct {
    ARRAY(dvec3) velocities;
    ARRAY(carom_pin) pins;
} soft_report;

// A zeroed one is empty. All but `state` is scratch.
typedef struct {
    soft_state state;
    soft_clock clock;
    uint32_t substeps_done;
    ARRAY(soft_body) bodies; // at least one for each record
    ARRAY(soft_body *) awake;
    ARRAY(soft_meeting) meetings;
    key_array order;
    index_array parents;            // by body, towards the first of its group
    ARRAY(soft_obstacle) obstacles; // the first is the world itself, for pins
    index_array obstacle_places;    // by slot
    near_pair_array pairs;
    soft_contact_array partings;
    ARRAY(soft_group) groups;
    uint32_t group_count;
    tangle_finder tangles;
    impact_solver impacts;
    ARRAY(soft_report) reports;
} soft_set;

void soft_open(soft_set *set, soft_clock clock);

// Lists the awake bodies, and wakes those that they come near.
void soft_gather(soft_set *set);

// The obstacle for a rigid body's slot. One that is new to this tick has only its slot set, for the caller to fill in.
soft_obstacle *soft_obstacle_for(soft_set *set, uint32_t slot);
void soft_obstacle_load(soft_obstacle *obstacle, const coupled_body *body);

// Makes the obstacle a neighbour of the body. Pins' obstacles must exist too, but need not be neighbours.
void soft_meet(soft_set *set, soft_body *body, const soft_obstacle *obstacle);

// Finds what may touch among soft bodies, and which of them must step together. `audit` looks for tangles in all.
void soft_plan(soft_set *set, bool audit);

// Whether the body may touch a neighbour within the tick.
bool soft_may_touch(soft_set *set, soft_body *body, soft_neighbour *neighbour);

void soft_push(soft_set *set, solver *solve, carom_jobs *jobs);
void soft_follow(soft_set *set, const solver *solve);

// Whether a rigid body stood on a soft one in the tick.
bool soft_upholds(const soft_set *set, uint32_t slot);

// Keeps bodies from crossing, and puts to sleep those that have been still with all that is near them.
void soft_finish(soft_set *set, bool may_sleep);

void soft_free_scratch(soft_set *set);

// Bodies are joined into sets, each named by its lowest index.
void soft_part_all(soft_set *set);
uint32_t soft_first_of(soft_set *set, uint32_t index);
void soft_join(soft_set *set, uint32_t a, uint32_t b);
