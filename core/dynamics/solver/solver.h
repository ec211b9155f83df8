// The rigid solver: it solves a tick's contacts and joints, and moves the awake bodies through the tick.
//
// It is a substepping sequential-impulse solver with soft constraints, the "soft step" of Catto ("Solver2D", 2024).
// Each substep of length h does this:
//
//   1. Integrate velocities: v += h a, then apply the damping.
//   2. Warm start: apply the impulses that the constraints ended the last substep with.
//   3. Biased pass: solve each constraint once as a soft constraint, which also pushes its position error out.
//   4. Integrate positions: x += h v.
//   5. Relax pass: solve each constraint again, with no push, which takes the speed of that push away. Friction is
//      solved here. An island that is taking a hard landing repeats this pass.
//
// kernels/contacts.c has the equations of a contact, and kernels/joint_block.h those of a joint. Everything in a Solver
// is scratch: the impulses that last are kept in the manifolds and the joints.
#pragma once

#include "base/jobs.h"
#include "collision/broad_phase/broad_phase.h"
#include "dynamics/graph/graph.h"
#include "dynamics/solver/coupling.h"
#include "dynamics/solver/plan.h"

typedef struct {
    _Alignas(64) char bytes[64];
} CacheLine;

// The work of one tick.
typedef struct {
    uint32_t substeps;   // of the island that took the most
    uint64_t iterations; // one for each time that a manifold or a joint was solved
} SolverCounters;

// A zeroed one is ready, once it has its kernels.
struct Solver {
    const KernelSet *kernels;
    IslandSet island_set;
    SolvePlan plan;
    TickSettings tick;
    uint32_t substeps_done;
    SolverCounters counters;
    KernelData data;
    ARRAY(MotionRow) rows;
    ARRAY(CacheLine) memory;
    ARRAY(float) loads;
    Bitset refitted; // bodies that left their fat boxes
    Bitset diverged; // bodies whose solve overflowed
};

// A tick is solver_plan, solver_begin, solver_substep for each of the world's substeps, and solver_end.
void solver_plan(Solver *solver, BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                 TickSettings tick);
void solver_begin(Solver *solver, const BodySet *bodies, ContactSet *contacts, JointSet *joints, carom_jobs *jobs);
void solver_substep(Solver *solver, carom_jobs *jobs);
void solver_end(Solver *solver, BodySet *bodies, carom_jobs *jobs);

// Writes the results into the awake bodies, moves the kinematic ones, and refits their boxes.
void integrate_bodies(Solver *solver, const BodyGraph *graph, carom_jobs *jobs);

void solver_free(Solver *solver);

// NULL unless the body is dynamic and awake in this tick.
static inline SolverBody *solver_body_of(const Solver *solver, uint32_t body)
{
    uint32_t end = body < solver->island_set.ends.count ? solver->island_set.ends.items[body] : IMMOVABLE;
    return end & IMMOVABLE ? NULL : &solver->island_set.solver_bodies.items[end];
}

// Where the substeps so far have taken a body.
typedef struct {
    Vec3 moved, rotation_vector; // since the tick began
    Quat rotation;
    Vec3 velocity, angular_velocity;
} SolverBodyResult;

SolverBodyResult solver_result(const Solver *solver, const SolverBody *solver_body);

// Fills the body rows of a range of slots; a job_function whose context is the solver.
void solver_load_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker);
