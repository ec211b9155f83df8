#include "dynamics/solver/solver.h"
#include "dynamics/solver/tuning.h"

// Work is shared in pieces that take a few microseconds: smaller ones cost more to hand over than to do.
enum { CONSTRAINTS_A_JOB = 192, SLOTS_A_JOB = 1024, ROW_ARRAYS = 8 };

enum { LEAST_SPARE_BYTES = 4 << 20, SPARE_RATIO = 8 };

// See Softness for the formulas.
static Softness make_softness(float omega_h, float damping_ratio, float substep)
{
    assert(omega_h > 0 && substep > 0);
    float divisor = 2 * damping_ratio + omega_h;
    float rigidity = omega_h * divisor;
    return (Softness){omega_h / substep / divisor, rigidity / (1 + rigidity), 1 / (1 + rigidity), 1 / rigidity};
}

// Less the iterations, which are counted as they run.
static SolverCounters count_work(const Solver *solver)
{
    SolverCounters counters = {0};
    array_each (const Island, island, &solver->island_set.islands) {
        uint32_t substeps = solver->tick.substeps * substep_multiplier(island->solve_class);
        counters.substeps = maxu(counters.substeps, substeps);
        counters.iterations += (uint64_t)2 * substeps * island->constraints; // biased and relax
    }
    return counters;
}

void solver_plan(Solver *solver, const BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                 TickSettings tick)
{
    assert(solver->kernels);
    assert(tick.substeps >= 1 && tick.duration > 0);
    solver->tick = tick;
    solver->substeps_done = 0;
    forget_islands(&solver->island_set);
    find_islands(&solver->island_set, bodies, contacts, joints, &tick);
    find_mechanisms(&solver->mechanism_set, &solver->island_set, bodies, joints, &tick);
    choose_efforts(&solver->island_set, contacts, &tick);
    plan_solve(&solver->plan, &solver->island_set, &solver->mechanism_set, solver->kernels);
    solver->counters = count_work(solver);
    for (int solve_class = 0; solve_class < SOLVE_CLASSES; solve_class++) {
        float substep = tick.duration / (float)(tick.substeps * substep_multiplier(solve_class));
        solver->data.classes[solve_class] =
            (SubstepTiming){substep, 1 / substep, make_softness(CONTACT_OMEGA_H, CONTACT_DAMPING_RATIO, substep),
                            make_softness(JOINT_OMEGA_H, JOINT_DAMPING_RATIO, substep)};
    }
}

// What a flood of contacts took is given back once the blocks need a small part of it.
static void drop_spare_memory(Solver *solver)
{
    size_t held = (size_t)solver->memory.capacity * sizeof(CacheLine);
    if (held < LEAST_SPARE_BYTES || held < SPARE_RATIO * solver->plan.memory)
        return;
    array_free(&solver->memory);
    array_free(&solver->histories);
}

static void reserve_memory(Solver *solver)
{
    drop_spare_memory(solver);
    size_t slots = solver->plan.solver_bodies.count;
    array_reserve(&solver->rows, ROW_ARRAYS * slots + solver->plan.blocks.count);
    array_reserve(&solver->memory, solver->plan.memory / sizeof(CacheLine) + 1);
    array_reserve(&solver->histories, solver->plan.histories * sizeof(float) / sizeof(CacheLine) + 1);
    array_reserve(&solver->residuals, solver->plan.blocks.count); // a line holds MAX_LANES floats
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
    solver->data.histories = (float *)solver->histories.items;
    solver->data.residuals = (float *)solver->residuals.items;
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

uint32_t blocks_a_job(const Solver *solver, uint32_t block)
{
    const ConstraintBlock *like = &solver->plan.blocks.items[block];
    uint32_t size = 1;
    if (like->kind == CONSTRAINT_MECHANISM) {
        const MechanismSet *set = &solver->mechanism_set;
        size = set->topologies.items[set->mechanisms.items[solver->plan.constraints.items[like->first].source].topology]
                   .row_count;
    }
    return maxu(1, CONSTRAINTS_A_JOB / (size * solver->kernels->lanes));
}

// The colours run one after another. The blocks of one colour share no movable body, so they run in parallel.
static void run_pass(const Solver *solver, Range colors, SolverPass pass, carom_jobs *jobs)
{
    assert(colors.end <= solver->plan.colors.count);
    for (uint32_t color = colors.begin; color < colors.end; color++) {
        Range blocks = solver->plan.colors.items[color];
        jobs_for(jobs, blocks.end - blocks.begin, blocks_a_job(solver, blocks.begin), run_constraints,
                 &(ConstraintJob){solver, pass, blocks.begin});
    }
}

typedef struct {
    const Solver *solver;
    SolverPass pass;
    const uint32_t *blocks;
} ListJob;

static void run_listed_blocks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const ListJob *job = context;
    for (uint32_t i = begin; i < end; i++)
        job->solver->kernels->run_constraints(&job->solver->data, job->pass, job->blocks[i], job->blocks[i] + 1);
}

// For a pass that changes no body, and so needs no colours.
static void run_listed_pass(const Solver *solver, const IndexArray *blocks, Range range, SolverPass pass,
                            carom_jobs *jobs)
{
    jobs_for(jobs, range.end - range.begin, CONSTRAINTS_A_JOB / solver->kernels->lanes, run_listed_blocks,
             &(ListJob){solver, pass, blocks->items + range.begin});
}

typedef struct {
    const Solver *solver;
    const ClassPlan *solve_class;
    float substep;
    bool repeat_impulses;
} BodyJob;

static void integrate_velocities_job(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    uint32_t first = job->solve_class->steady.begin;
    job->solver->kernels->integrate_velocities(&job->solver->data.rows, job->repeat_impulses, first + begin,
                                               first + end);
}

static void integrate_positions_job(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    begin += job->solve_class->steady.begin;
    end += job->solve_class->steady.begin;
    uint32_t first_gyroscopic = minu(maxu(begin, job->solve_class->gyroscopic.begin), end);
    job->solver->kernels->integrate_positions(&job->solver->data.rows, job->substep, false, begin, first_gyroscopic);
    job->solver->kernels->integrate_positions(&job->solver->data.rows, job->substep, true, first_gyroscopic, end);
}

// Collides the class's tracked contacts again, and solves the impacts that this substep would have.
static void meet_impacts(Solver *solver, int solve_class, float elapsed, carom_jobs *jobs)
{
    Range tracked = solver->plan.classes[solve_class].tracked, watched = solver->plan.classes[solve_class].watched;
    bool has_elastic = false;
    if (tracked.begin < tracked.end) {
        run_listed_pass(solver, &solver->plan.tracked_blocks, tracked, PASS_STORE, jobs);
        has_elastic = collide_tracked(solver, solve_class, elapsed, jobs);
        run_listed_pass(solver, &solver->plan.tracked_blocks, tracked, PASS_RELOAD, jobs);
    }
    for (int round = 0; round < (has_elastic ? MAX_IMPACT_ROUNDS : 1); round++) {
        run_listed_pass(solver, &solver->plan.watched_blocks, watched, PASS_FIND_IMPACTS, jobs);
        if (!solve_impacts(solver, solve_class, round > 0, jobs))
            break;
    }
}

// One substep of a class, which has taken `done` in this tick. solver.h lists its parts.
static void step_class(Solver *solver, int solve_class, uint32_t done, carom_jobs *jobs)
{
    const ClassPlan *plan = &solver->plan.classes[solve_class];
    uint32_t slots = plan->gyroscopic.end - plan->steady.begin;
    BodyJob job = {solver, plan, solver->data.classes[solve_class].substep,
                   done > 0 && passes_of(solve_class) != PASSES_RELINEARIZED};
    if (plan->watched.begin < plan->watched.end)
        meet_impacts(solver, solve_class, (float)done * job.substep, jobs);
    jobs_for(jobs, slots, SLOTS_A_JOB, integrate_velocities_job, &job);
    if (!job.repeat_impulses)
        run_pass(solver, plan->colors, PASS_WARM_START, jobs);
    run_pass(solver, plan->colors, PASS_BIASED, jobs);
    jobs_for(jobs, slots, SLOTS_A_JOB, integrate_positions_job, &job);
    if (passes_of(solve_class) == PASSES_WATCHED && plan->watched.begin < plan->watched.end)
        finish_impacts(solver, solve_class, jobs);
    run_pass(solver, plan->colors, PASS_RELAX, jobs);
}

void solver_begin(Solver *solver, const BodySet *bodies, ContactSet *contacts, JointSet *joints, carom_jobs *jobs)
{
    solver->data.manifolds = contacts->manifolds.items;
    solver->data.bodies = bodies;
    solver->data.joints = joints;
    solver->data.mechanism_set = &solver->mechanism_set;
    solver->data.islands = solver->island_set.islands.items;
    solver->data.duration = solver->tick.duration;
    solver->data.bounce_threshold = (float)solver->tick.bounce_threshold;
    reserve_memory(solver);
    begin_tracking(solver, contacts);
    array_resize(&solver->convergence.progress, solver->island_set.islands.count);
    array_zero(&solver->convergence.progress);
    jobs_for(jobs, solver->plan.solver_bodies.count, SLOTS_A_JOB / 4, solver_load_slots, solver);
    run_pass(solver, (Range){0, solver->plan.colors.count}, PASS_PREPARE, jobs);
}

void solver_substep(Solver *solver, carom_jobs *jobs)
{
    assert(solver->substeps_done < solver->tick.substeps);
    for (int solve_class = 0; solve_class < SOLVE_CLASSES; solve_class++) {
        const ClassPlan *plan = &solver->plan.classes[solve_class];
        for (uint32_t i = 0; i < substep_multiplier(solve_class) && plan->steady.begin < plan->gyroscopic.end; i++)
            step_class(solver, solve_class, solver->substeps_done * substep_multiplier(solve_class) + i, jobs);
    }
    solver->substeps_done++;
}

void solver_end(Solver *solver, carom_jobs *jobs)
{
    assert(solver->substeps_done == solver->tick.substeps);
    run_pass(solver, (Range){0, solver->plan.colors.count}, PASS_STORE, jobs);
}

void solver_free(Solver *solver)
{
    island_set_free(&solver->island_set);
    solve_plan_free(&solver->plan);
    array_free(&solver->rows);
    array_free(&solver->memory);
    array_free(&solver->histories);
    array_free(&solver->residuals);
    mechanism_set_free(&solver->mechanism_set);
    convergence_free(&solver->convergence);
    tracking_free(&solver->tracking);
    array_free(&solver->refitted);
    array_free(&solver->diverged);
}
