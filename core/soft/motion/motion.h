// How each kind of soft body moves under its own forces, within a substep that is cut into equal steps.
#pragma once

#include "soft/state/body.h"

// Takes a step of body->step seconds, which ends `elapsed` seconds into the substep.
void motion_advance(SoftBody *body, const SoftClock *clock, double elapsed);

// How many steps the substep that it has just taken in `steps` should have had.
uint32_t motion_steps_wanted(SoftBody *body, const SoftClock *clock, uint32_t steps);

// The work of one step without contacts, in the unit of SOLVER_WORK_BASE.
uint64_t motion_step_cost(const SoftBody *body);

// The fewest that it can take.
uint32_t motion_fewest_steps(const SoftBody *body, const SoftClock *clock);

// Smaller steps make links stiffer, and a stretched link that stiffened would gain energy. So it is given as much slack
// as keeps its tension the same, and that is taken up slowly. `ratio` is the new step over body->step.
void motion_refine(SoftBody *body, double ratio);
void motion_take_up_slack(SoftBody *body, double duration);

// A thread of cloth stretches by this much of what its tension would move a lone point in a step.
#define THREAD_GIVE 0.015

// How much of a thread's stretch comes of the step's size, and not of its stiffness.
static inline double mistaken_share(const SoftBody *body, const carom_spring *link)
{
    double softening =
        THREAD_GIVE * link->stiffness * body->step * body->step * body->model->point_count / body->model->mass;
    return softening > 0 ? softening / (1 + softening) : 1;
}

// An explicit integrator takes the whole substep at once. The steps then carry the nodes there in a straight line.
void explicit_begin(SoftBody *body, const SoftClock *clock);
void explicit_end(SoftBody *body);

// These move points from where they would fly to where their links let them be.
void springs_constrain(SoftBody *body);
void strands_constrain(SoftBody *body);
void sheet_constrain(SoftBody *body, const SoftKernels *kernels, StepMoment moment);

// Each measures, in body->strain, how far the step was from resolving the body; the error goes as the step squared.
void springs_measure(SoftBody *body);
void sheet_measure(SoftBody *body);

// Cloth that something unstoppable has stretched far lets that through, as a tangle, rather than stretch without end.
void sheet_loosen(SoftBody *body, double duration);

void lattice_advance(SoftBody *body, const SoftClock *clock);
uint32_t lattice_steps(const SoftLattice *lattice, double substep);
void lattice_accelerations(SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations);

void modal_advance(SoftBody *body, const SoftClock *clock);
void modal_accelerations(const SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations);

// Folds a modal solid's small turn into its rotation, and readies it for steps of body->step.
void modal_settle(SoftBody *body);

// The pull of the wind over a substep.
void apply_wind(SoftBody *body, const SoftClock *clock, double time);

// A tick's loss to friction within the material.
void dampen(SoftBody *body, const SoftClock *clock);
