// The rigid solver: it solves a tick's contacts and joints, and moves the awake bodies through the tick.
//
// Contacts are soft constraints, solved by sequential impulses: the "soft step" of Catto ("Solver2D", 2024). The joints
// of a mechanism are solved all at once, as one more constraint. Each substep of length h does this:
//
//   1. Collide the tracked contacts again (tracking.h), and solve the hard landings and bounces (iterate.h).
//   2. Integrate velocities: v += h a, then apply the damping.
//   3. Warm start: apply the impulses that the constraints ended the last substep with.
//   4. Biased solve: find the velocities that move the bodies to where the constraints hold.
//   5. Integrate positions: x += h v.
//   6. Relax solve: solve for the velocities alone, which takes the speed of that correction away. Friction is
//      solved here.
//
// The biased and the relax solve are one pass each. An island that needs more gets more substeps (islands/effort.c).
//
// kernels/contacts.c has the equations of a contact, and kernels/mechanisms.c those of joints. A Solver holds only
// what can be worked out again: the impulses that last are kept in the manifolds and the joints.
#pragma once

#include "base/jobs.h"
#include "collision/broad_phase/broad_phase.h"
#include "dynamics/graph/graph.h"
#include "dynamics/solver/coupling.h"
#include "dynamics/solver/iterate.h"
#include "dynamics/solver/plan.h"
#include "dynamics/solver/tracking.h"

typedef struct {
    _Alignas(64) char bytes[64];
} CacheLine;

typedef ARRAY(CacheLine) CacheLineArray;

// The work of one tick.
typedef struct {
    uint32_t substeps;   // of the island that took the most
    uint64_t iterations; // one for each time that a manifold or a joint was solved
} SolverCounters;

typedef struct {
    Convergence convergence;
    Tracker tracker;
    CacheLineArray memory; // for a batch that it takes through a whole tick
    uint64_t iterations;   // of its impact solves
} SolverWorker;

// A zeroed one is ready, once it has its kernels.
struct Solver {
    const KernelSet *kernels;
    IslandSet island_set;
    MechanismSet mechanism_set;
    SolvePlan plan;
    Tracking tracking;
    ARRAY(SolverWorker) workers;
    ARRAY(IslandProgress) progress; // by island; zero between impact solves
    TickSettings tick;
    uint32_t substeps_done;
    SolverCounters counters;
    KernelData data;
    ARRAY(MotionRow) rows;
    CacheLineArray memory; // for all batches, in a tick that is taken a substep at a time
    CacheLineArray histories, residuals;
    Bitset refitted; // bodies that left their fat boxes
    Bitset diverged; // bodies whose solve overflowed
};

// A batch on its way through some substeps.
struct BatchRun {
    Solver *solver;
    const Batch *batch;
    KernelData data; // the solver's, with the batch's memory
    uint32_t worker;
    carom_jobs *jobs; // NULL unless the batch is shared
};

// A tick is solver_plan, solver_begin, and calls of solver_advance that add up to the world's substeps. One call for
// all of them is quickest; with more, other things can read and push the bodies in between.
void solver_plan(Solver *solver, const BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                 TickSettings tick, uint32_t workers);
void solver_begin(Solver *solver, const BodySet *bodies, ContactSet *contacts, JointSet *joints, carom_jobs *jobs);
void solver_advance(Solver *solver, uint32_t substeps, carom_jobs *jobs);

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

// A static, sleeping or kinematic body, `elapsed` seconds into the tick.
CoupledBody solver_read_unsolved(const Solver *solver, uint32_t body, double elapsed);

// Takes a batch from one of the world's substeps up to another.
void advance_batch(const BatchRun *run, uint32_t from, uint32_t to);

// How many blocks like this one are worth handing to a thread.
uint32_t blocks_a_job(const Solver *solver, uint32_t block);

// Fills the body rows of a range of slots; a job_function whose context is the solver.
void solver_load_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker);
