// Solving a tick's contacts and joints, and moving the awake bodies through it. All that it holds is scratch.
#pragma once

#include "base/jobs.h"
#include "dynamics/solver/coupling.h"
#include "dynamics/solver/plan.h"

typedef struct {
    _Alignas(64) char bytes[64];
} CacheLine;

// A zeroed one is ready, once it has its kernels.
struct Solver {
    const KernelSet *kernels;
    IslandSet found;
    SolvePlan plan;
    TickSettings tick;
    uint32_t substeps_done;
    KernelData data;
    ARRAY(MotionRow) rows;
    ARRAY(CacheLine) memory;
    ARRAY(float) loads;
};

// A tick is solver_plan, solver_begin, solver_substep for each of the world's substeps, and solver_end.
void solver_plan(Solver *solve, BodySet *bodies, const ContactSet *contacts, const JointSet *joints, TickSettings tick);
void solver_begin(Solver *solve, const BodySet *bodies, ContactSet *contacts, JointSet *joints, carom_jobs *jobs);
void solver_substep(Solver *solve, carom_jobs *jobs);
void solver_end(Solver *solve, BodySet *bodies, carom_jobs *jobs);

void solver_free(Solver *solve);

// The member of a dynamic body that is in the solve, or NULL.
static inline SolverBody *solver_body_of(const Solver *solve, uint32_t body)
{
    uint32_t end = body < solve->found.ends.count ? solve->found.ends.items[body] : IMMOVABLE;
    return end & IMMOVABLE ? NULL : &solve->found.solver_bodies.items[end];
}

// What the substeps so far have made of a member.
typedef struct {
    Vec3 moved, rotation_vector; // since the tick began
    Quat rotation;
    Vec3 velocity, angular_velocity;
} SolverBodyResult;

SolverBodyResult solver_result(const Solver *solve, const SolverBody *entry);

// Fills the body rows of a range of slots; a job_function whose context is the solver.
void solver_load_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker);
