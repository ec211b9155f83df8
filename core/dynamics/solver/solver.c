#include "dynamics/solver/solver.h"
#include "dynamics/solver/tuning.h"

// Work is shared in pieces that take a few microseconds: smaller ones cost more to hand over than to do.
enum { CONSTRAINTS_A_JOB = 192, SLOTS_A_JOB = 1024, ROW_ARRAYS = 8 };

// See Softness for the formulas.
static Softness make_softness(float omega_h, float damping_ratio, float substep)
{
    assert(omega_h > 0 && substep > 0);
    float divisor = 2 * damping_ratio + omega_h, stiffness = omega_h * divisor;
    return (Softness){omega_h / substep / divisor, stiffness / (1 + stiffness), 1 / (1 + stiffness)};
}

static SolverCounters count_work(const SolvePlan *plan, uint32_t substeps)
{
    SolverCounters counters = {0};
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++)
        if (plan->substep_classes[substep_class].steady.begin < plan->substep_classes[substep_class].gyroscopic.end)
            counters.substeps = maxu(counters.substeps, substeps * substep_multiplier(substep_class));
    array_each (const ConstraintBlock, block, &plan->blocks) {
        uint64_t passes = 2 + (block->substep_class >= FIRST_IMPACTED ? SETTLING_PASSES : 0); // biased and relax
        counters.iterations += passes * block->count * substeps * substep_multiplier(block->substep_class);
    }
    return counters;
}

void solver_plan(Solver *solver, BodySet *bodies, const ContactSet *contacts, const JointSet *joints, TickSettings tick)
{
    assert(solver->kernels);
    assert(tick.substeps >= 1 && tick.duration > 0);
    solver->tick = tick;
    solver->substeps_done = 0;
    forget_islands(&solver->island_set);
    find_islands(&solver->island_set, bodies, contacts, joints, &tick);
    plan_solve(&solver->plan, &solver->island_set, solver->kernels);
    solver->counters = count_work(&solver->plan, tick.substeps);
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++) {
        float substep = tick.duration / (float)(tick.substeps * substep_multiplier(substep_class));
        float omega_h = is_cushioned(substep_class) ? CUSHIONED_OMEGA_H : CONTACT_OMEGA_H;
        solver->data.substep_classes[substep_class] =
            (SubstepTiming){substep, 1 / substep, make_softness(omega_h, CONTACT_DAMPING_RATIO, substep),
                            make_softness(JOINT_OMEGA_H, JOINT_DAMPING_RATIO, substep)};
    }
}

static void reserve_memory(Solver *solver)
{
    size_t slots = solver->plan.solver_bodies.count;
    array_reserve(&solver->rows, ROW_ARRAYS * slots + solver->plan.blocks.count);
    array_reserve(&solver->memory, solver->plan.memory / sizeof(CacheLine) + 1);
    array_reserve(&solver->loads, solver->plan.constraints.count);
    MotionRow *rows = solver->rows.items;
    // The velocities come last, because the blocks' sink rows extend that array.
    solver->data.rows = (BodyRows){.moves = rows,
                                   .gains = rows + slots,
                                   .decays = rows + 2 * slots,
                                   .unforced = rows + 3 * slots,
                                   .inverse_root_inertias = (InertiaRow *)(rows + 4 * slots),
                                   .placements = (PlacementRow *)(rows + 5 * slots),
                                   .principals = (PrincipalRow *)(rows + 6 * slots),
                                   .velocities = rows + 7 * slots};
    solver->data.first_sink = (uint32_t)slots;
    solver->data.memory = (char *)solver->memory.items;
    solver->data.loads = solver->loads.items;
    solver->data.constraints = solver->plan.constraints.items;
    solver->data.blocks = solver->plan.blocks.items;
}

typedef struct {
    const Solver *solver;
    SolverPass pass;
    uint32_t first_block;
} ConstraintJob;

static void run_constraints(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const ConstraintJob *job = context;
    job->solver->kernels->run_constraints(&job->solver->data, job->pass, job->first_block + begin,
                                          job->first_block + end);
}

// The colours run one after another. The blocks of one colour share no movable body, so they run in parallel.
static void run_pass(const Solver *solver, Range colors, SolverPass pass, carom_jobs *jobs)
{
    assert(colors.end <= solver->plan.colors.count);
    for (uint32_t color = colors.begin; color < colors.end; color++) {
        Range blocks = solver->plan.colors.items[color];
        jobs_for(jobs, blocks.end - blocks.begin, CONSTRAINTS_A_JOB / solver->kernels->lanes, run_constraints,
                 &(ConstraintJob){solver, pass, blocks.begin});
    }
}

typedef struct {
    const Solver *solver;
    const SubstepClassPlan *substep_class;
    float substep;
    bool repeat_impulses;
} BodyJob;

static void integrate_velocities_job(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    uint32_t first = job->substep_class->steady.begin;
    job->solver->kernels->integrate_velocities(&job->solver->data.rows, job->repeat_impulses, first + begin,
                                               first + end);
}

static void integrate_positions_job(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    begin += job->substep_class->steady.begin;
    end += job->substep_class->steady.begin;
    uint32_t first_gyroscopic = minu(maxu(begin, job->substep_class->gyroscopic.begin), end);
    job->solver->kernels->integrate_positions(&job->solver->data.rows, job->substep, false, begin, first_gyroscopic);
    job->solver->kernels->integrate_positions(&job->solver->data.rows, job->substep, true, first_gyroscopic, end);
}

// One substep of all the islands that have this substep count. solver.h lists its five parts.
static void step_substep_class(const Solver *solver, int substep_class, bool first_of_tick, carom_jobs *jobs)
{
    const SubstepClassPlan *plan = &solver->plan.substep_classes[substep_class];
    uint32_t slots = plan->gyroscopic.end - plan->steady.begin;
    // A joint's Jacobian turns with its bodies, so with joints the warm start must be a real pass.
    BodyJob job = {solver, plan, solver->data.substep_classes[substep_class].substep,
                   !first_of_tick && !plan->has_joints};
    jobs_for(jobs, slots, SLOTS_A_JOB, integrate_velocities_job, &job);
    if (!job.repeat_impulses)
        run_pass(solver, plan->colors, PASS_WARM_START, jobs);
    run_pass(solver, plan->colors, PASS_BIASED, jobs);
    jobs_for(jobs, slots, SLOTS_A_JOB, integrate_positions_job, &job);
    for (int pass = 0; substep_class >= FIRST_IMPACTED && pass < SETTLING_PASSES; pass++)
        run_pass(solver, plan->colors, PASS_SETTLE, jobs);
    run_pass(solver, plan->colors, PASS_RELAX, jobs);
}

void solver_begin(Solver *solver, const BodySet *bodies, ContactSet *contacts, JointSet *joints, carom_jobs *jobs)
{
    solver->data.manifolds = contacts->manifolds.items;
    solver->data.bodies = bodies;
    solver->data.joints = joints;
    reserve_memory(solver);
    jobs_for(jobs, solver->plan.solver_bodies.count, SLOTS_A_JOB / 4, solver_load_slots, solver);
    run_pass(solver, (Range){0, solver->plan.colors.count}, PASS_PREPARE, jobs);
}

void solver_substep(Solver *solver, carom_jobs *jobs)
{
    assert(solver->substeps_done < solver->tick.substeps);
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++) {
        const SubstepClassPlan *plan = &solver->plan.substep_classes[substep_class];
        for (uint32_t i = 0; i < substep_multiplier(substep_class) && plan->steady.begin < plan->gyroscopic.end; i++)
            step_substep_class(solver, substep_class, solver->substeps_done == 0 && i == 0, jobs);
    }
    solver->substeps_done++;
}

// Records each joint's load on one of its movable bodies, from which the next tick chooses the island's substep count.
static void note_stretches(const Solver *solver, BodySet *bodies)
{
    float compliance = base_compliance(&solver->tick, JOINT_OMEGA_H);
    array_each (const ConstraintBlock, block, &solver->plan.blocks)
        for (uint32_t i = block->first; i < block->first + block->count && block->kind < CONSTRAINT_ONE_POINT; i++) {
            const PlannedConstraint *constraint = &solver->plan.constraints.items[i];
            uint32_t slot = constraint->a & IMMOVABLE ? constraint->b : constraint->a;
            BodyTraits *traits =
                &bodies->traits
                     .items[solver->island_set.solver_bodies.items[solver->plan.solver_bodies.items[slot]].body];
            float stretch = solver->loads.items[i] * compliance;
            if (stretch < FLT_MAX) // a load can overflow though the solve does not
                traits->stretch = maxf(traits->stretch, stretch);
        }
}

void solver_end(Solver *solver, BodySet *bodies, carom_jobs *jobs)
{
    assert(solver->substeps_done == solver->tick.substeps);
    run_pass(solver, (Range){0, solver->plan.colors.count}, PASS_STORE, jobs);
    note_stretches(solver, bodies);
}

void solver_free(Solver *solver)
{
    island_set_free(&solver->island_set);
    solve_plan_free(&solver->plan);
    array_free(&solver->rows);
    array_free(&solver->memory);
    array_free(&solver->loads);
    array_free(&solver->refitted);
    array_free(&solver->diverged);
}
