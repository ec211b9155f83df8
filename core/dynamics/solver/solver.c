#include "dynamics/solver/solver.h"

#include <stdatomic.h>

#include "dynamics/solver/tuning.h"

enum { SLOTS_A_JOB = 256, ROW_ARRAYS = 8 };

enum { LEAST_SPARE_BYTES = 4 << 20, SPARE_RATIO = 8 };
enum { CACHED_BYTES = 512 << 10, STACK_BYTES = 48 << 10 };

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
                 TickSettings tick, uint32_t workers)
{
    assert(solver->kernels);
    assert(tick.substeps >= 1 && tick.duration > 0);
    solver->tick = tick;
    solver->substeps_done = 0;
    forget_islands(&solver->island_set);
    find_islands(&solver->island_set, bodies, contacts, joints, &tick);
    find_mechanisms(&solver->mechanism_set, &solver->island_set, bodies, joints, &tick);
    choose_efforts(&solver->island_set, contacts, &tick);
    plan_solve(&solver->plan, &solver->island_set, &solver->mechanism_set, contacts, solver->kernels, workers);
    solver->counters = count_work(solver);
    for (int solve_class = 0; solve_class < SOLVE_CLASSES; solve_class++) {
        float substep = tick.duration / (float)(tick.substeps * substep_multiplier(solve_class));
        solver->data.classes[solve_class] =
            (SubstepTiming){substep, 1 / substep, make_softness(CONTACT_OMEGA_H, CONTACT_DAMPING_RATIO, substep),
                            make_softness(JOINT_OMEGA_H, JOINT_DAMPING_RATIO, substep)};
    }
}

// What a flood of contacts took is given back once the blocks need a small part of it.
static char *reserve_lines(CacheLineArray *lines, size_t bytes, size_t most_needed)
{
    size_t held = (size_t)lines->capacity * sizeof(CacheLine);
    if (held >= LEAST_SPARE_BYTES && held >= SPARE_RATIO * most_needed)
        array_free(lines);
    array_reserve(lines, bytes / sizeof(CacheLine) + 1);
    return (char *)lines->items;
}

static void reserve_rows(Solver *solver)
{
    size_t slots = solver->plan.solver_bodies.count;
    size_t sinks = ((size_t)solver->plan.blocks.count + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
    array_reserve(&solver->rows, ROW_ARRAYS * slots + 2 * sinks);
    array_reserve(&solver->residuals, solver->plan.blocks.count); // a line holds MAX_LANES floats
    MotionRow *rows = solver->rows.items;
    // The blocks' sink rows extend the last two arrays.
    solver->data.rows = (BodyRows){.moves = rows,
                                   .gains = rows + slots,
                                   .decays = rows + 2 * slots,
                                   .inverse_root_inertias = (InertiaRow *)(rows + 3 * slots),
                                   .placements = (PlacementRow *)(rows + 4 * slots),
                                   .principals = (PrincipalRow *)(rows + 5 * slots),
                                   .unforced = rows + 6 * slots,
                                   .velocities = rows + 7 * slots + sinks};
    // The widest kernels load whole lines, whichever kernels this machine runs.
    assert((uintptr_t)solver->data.rows.velocities % sizeof(CacheLine) == 0);
    solver->data.first_sink = (uint32_t)slots;
    solver->data.histories =
        (float *)reserve_lines(&solver->histories, solver->plan.histories * sizeof(float), solver->plan.memory);
    solver->data.residuals = (float *)solver->residuals.items;
    solver->data.constraints = solver->plan.constraints.items;
    solver->data.blocks = solver->plan.blocks.items;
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
    while (solver->workers.count < jobs_workers(jobs))
        array_add_zero(&solver->workers);
    reserve_rows(solver);
    begin_tracking(solver, contacts);
    array_resize(&solver->progress, solver->island_set.islands.count);
    array_zero(&solver->progress);
    jobs_for(jobs, solver->plan.solver_bodies.count, SLOTS_A_JOB, solver_load_slots, solver);
}

typedef struct {
    Solver *solver;
    uint32_t from, to; // of the world's substeps
    atomic_uint taken; // of the batches in their order
} Advance;

// A batch that is taken through the whole tick leaves nothing in its memory, so the next one finds that in the cache.
// A small one uses the stack, which all the worlds that a thread steps share.
static void run_batch(const Advance *advance, const Batch *batch, uint32_t worker, carom_jobs *jobs)
{
    Solver *solver = advance->solver;
    BatchRun run = {solver, batch, solver->data, worker, jobs};
    bool is_whole = advance->to - advance->from == solver->tick.substeps;
    CacheLine on_stack[STACK_BYTES / sizeof(CacheLine)];
    run.data.memory = !is_whole ? (char *)solver->memory.items + batch->memory
                      : batch->bytes <= sizeof on_stack
                          ? (char *)on_stack
                          : reserve_lines(&solver->workers.items[worker].memory, batch->bytes, solver->plan.memory);
    run.data.is_cached = is_whole && batch->bytes <= CACHED_BYTES;
    advance_batch(&run, advance->from, advance->to);
}

// Each thread takes the longest batch that is left.
static void run_batches(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)begin, (void)end;
    Advance *advance = context;
    const BatchSet *set = &advance->solver->plan.batch_set;
    for (uint32_t next; (next = advance->taken++) < set->order.count;)
        run_batch(advance, &set->batches.items[(uint32_t)set->order.items[next]], worker, NULL);
}

void solver_advance(Solver *solver, uint32_t substeps, carom_jobs *jobs)
{
    assert(substeps >= 1 && solver->substeps_done + substeps <= solver->tick.substeps);
    const BatchSet *set = &solver->plan.batch_set;
    if (solver->substeps_done == 0) {
        size_t kept = substeps < solver->tick.substeps ? solver->plan.memory : 0;
        reserve_lines(&solver->memory, kept, kept);
    }
    Advance advance = {solver, solver->substeps_done, solver->substeps_done + substeps, 0};
    array_each (const Batch, batch, &set->batches)
        if (batch->is_shared)
            run_batch(&advance, batch, 0, jobs);
    jobs_for(jobs, minu(set->order.count, jobs_workers(jobs)), 1, run_batches, &advance);
    array_each (SolverWorker, worker, &solver->workers) {
        solver->counters.iterations += worker->iterations;
        worker->iterations = 0;
    }
    solver->substeps_done += substeps;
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
    array_each (SolverWorker, worker, &solver->workers) {
        convergence_free(&worker->convergence);
        tracker_free(&worker->tracker);
        array_free(&worker->memory);
    }
    array_free(&solver->workers);
    array_free(&solver->progress);
    tracking_free(&solver->tracking);
    array_free(&solver->refitted);
    array_free(&solver->diverged);
}
