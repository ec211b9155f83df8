// How each kind of soft body moves under its own forces, within a substep that is cut into equal steps.
#pragma once

#include "soft/motion/tuning.h"
#include "soft/state/body.h"

// Takes a step of body->step seconds, which ends `elapsed` seconds into the substep.
void motion_advance(SoftBody *body, const SoftTick *tick, double elapsed);

// How many steps the substep needed, given the error that `steps` left.
uint32_t motion_steps_wanted(SoftBody *body, const SoftTick *tick, uint32_t steps);

// The work of one step without contacts, in the unit of SOLVER_WORK_BASE.
uint64_t motion_step_cost(const SoftBody *body);

// The fewest steps in which the body is stable at its full stiffness.
uint32_t motion_fewest_steps(const SoftBody *body, const SoftTick *tick);

// Smaller steps make links stiffer, and a stretched link that stiffened would gain energy. So motion_refine gives each
// link the slack, an addition to its rest length, that keeps its tension the same. `ratio` is the new step over
// body->step. motion_take_up_slack then removes the slack slowly.
void motion_refine(SoftBody *body, double ratio);
void motion_take_up_slack(SoftBody *body, double duration);

// The fraction of a thread's stretch that comes from THREAD_REGULARISATION, and not from its stiffness k. It is s / (1
// + s) with s = THREAD_REGULARISATION·k·h² / m, or 1 for a fixed length.
static inline double numerical_stretch_fraction(const SoftBody *body, const carom_spring *link)
{
    double softening = THREAD_REGULARISATION * link->stiffness * body->step * body->step * body->model->point_count /
                       body->model->mass;
    return softening > 0 ? softening / (1 + softening) : 1;
}

// An explicit integrator takes the whole substep at once. The steps then carry the nodes there in a straight line.
void explicit_begin(SoftBody *body, const SoftTick *tick);
void explicit_end(SoftBody *body);

// These move points from their predicted positions to where their links allow.
void springs_constrain(SoftBody *body);
void strands_constrain(SoftBody *body);
void cloth_constrain(SoftBody *body, const SoftKernels *kernels, StepMoment moment);

// These raise body->step_error for what contacts and pins did to the links in the last step.
void springs_measure(SoftBody *body);
void cloth_measure(SoftBody *body);

// Marks the points of links that have long been overstretched. They pass through soft bodies, so that whatever is
// forcing them makes a tangle and not an endless stretch.
void cloth_mark_overstretched(SoftBody *body, double duration);

void lattice_advance(SoftBody *body, const SoftTick *tick);
uint32_t lattice_steps(const SoftLattice *lattice, double substep);
void lattice_accelerations(SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations);

void modal_advance(SoftBody *body, const SoftTick *tick);
void modal_accelerations(const SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations);

// Moves a modal solid's small rotation vector into its quaternion, and sets its inverse masses for steps of body->step.
void modal_update_frame(SoftBody *body);

// Applies the wind's drag for one substep.
void apply_wind(SoftBody *body, const SoftTick *tick, double time);

// Applies a tick's internal damping.
void apply_damping(SoftBody *body, const SoftTick *tick);
