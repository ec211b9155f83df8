// Solving a tick's contacts and joints, and moving the awake bodies through it. All that it holds is scratch.
#pragma once

#include "base/jobs.h"
#include "dynamics/solver/coupling.h"
#include "dynamics/solver/plan.h"

typedef struct {
    _Alignas(64) char bytes[64];
} cache_line;

// A zeroed one is ready, once it has its kernels.
struct solver {
    const kernel_set *kernels;
    island_set found;
    solve_plan plan;
    tick_settings tick;
    uint32_t substeps_done;
    kernel_data data;
    ARRAY(motion_row) rows;
    ARRAY(cache_line) memory;
    ARRAY(float) loads;
};

// A tick is solver_plan, solver_begin, solver_substep for each of the world's substeps, and solver_end.
void solver_plan(solver *solve, body_set *bodies, const contact_set *contacts, const joint_set *joints,
                 tick_settings tick);
void solver_begin(solver *solve, const body_set *bodies, contact_set *contacts, joint_set *joints, carom_jobs *jobs);
void solver_substep(solver *solve, carom_jobs *jobs);
void solver_end(solver *solve, body_set *bodies, carom_jobs *jobs);

void solver_free(solver *solve);

// The member of a dynamic body that is in the solve, or NULL.
static inline solver_body *solver_body_of(const solver *solve, uint32_t body)
{
    uint32_t end = body < solve->found.ends.count ? solve->found.ends.items[body] : IMMOVABLE;
    return end & IMMOVABLE ? NULL : &solve->found.solver_bodies.items[end];
}

// What the substeps so far have made of a member.
typedef struct {
    vec3 moved, rotation_vector; // since the tick began
    quat rotation;
    vec3 velocity, angular_velocity;
} solver_body_result;

solver_body_result solver_result(const solver *solve, const solver_body *entry);

// Fills the body rows of a range of slots; a job_function whose context is the solver.
void solver_load_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker);
