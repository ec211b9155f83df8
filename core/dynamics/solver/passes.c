// The substeps of one batch. solver.h lists their parts.
#include "dynamics/solver/solver.h"
#include "dynamics/solver/tuning.h"

// Work is shared in pieces that take a few microseconds: smaller ones cost more to hand over than to do.
enum { CONSTRAINTS_A_JOB = 192, SLOTS_A_JOB = 1024 };

typedef struct {
    const BatchRun *run;
    SolverPass pass;
    uint32_t first_block;
} ConstraintJob;

static void run_constraints(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const ConstraintJob *job = context;
    job->run->solver->kernels->run_constraints(&job->run->data, job->pass, job->first_block + begin,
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
static void run_pass(const BatchRun *run, SolverPass pass)
{
    const Solver *solver = run->solver;
    Range colors = run->batch->colors;
    if (!run->jobs && colors.begin < colors.end) {
        solver->kernels->run_constraints(&run->data, pass, solver->plan.colors.items[colors.begin].begin,
                                         solver->plan.colors.items[colors.end - 1].end);
        return;
    }
    for (uint32_t color = colors.begin; color < colors.end; color++) {
        Range blocks = solver->plan.colors.items[color];
        jobs_for(run->jobs, blocks.end - blocks.begin, blocks_a_job(solver, blocks.begin), run_constraints,
                 &(ConstraintJob){run, pass, blocks.begin});
    }
}

typedef struct {
    const BatchRun *run;
    SolverPass pass;
    const uint32_t *blocks;
} ListJob;

static void run_listed_blocks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const ListJob *job = context;
    for (uint32_t i = begin; i < end; i++)
        job->run->solver->kernels->run_constraints(&job->run->data, job->pass, job->blocks[i], job->blocks[i] + 1);
}

// For a pass that changes the bodies. Tracked contacts are few, so one thread takes their colours in turn.
static void run_tracked_pass(const BatchRun *run, SolverPass pass)
{
    Range tracked = run->batch->tracked;
    run_listed_blocks(&(ListJob){run, pass, run->solver->plan.tracked_blocks.items}, tracked.begin, tracked.end, 0);
}

// For a pass that changes no body, and so needs no colours.
static void run_listed_pass(const BatchRun *run, const IndexArray *blocks, Range range, SolverPass pass)
{
    jobs_for(run->jobs, range.end - range.begin, CONSTRAINTS_A_JOB / run->solver->kernels->lanes, run_listed_blocks,
             &(ListJob){run, pass, blocks->items + range.begin});
}

typedef struct {
    const BatchRun *run;
    float substep;
    bool repeat_impulses;
} BodyJob;

static void integrate_velocities_job(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    uint32_t first = job->run->batch->steady.begin;
    job->run->solver->kernels->integrate_velocities(&job->run->data.rows, job->repeat_impulses, first + begin,
                                                    first + end);
}

static void integrate_positions_job(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    begin += job->run->batch->steady.begin;
    end += job->run->batch->steady.begin;
    uint32_t first_gyroscopic = minu(maxu(begin, job->run->batch->gyroscopic.begin), end);
    job->run->solver->kernels->integrate_positions(&job->run->data.rows, job->substep, false, begin, first_gyroscopic);
    job->run->solver->kernels->integrate_positions(&job->run->data.rows, job->substep, true, first_gyroscopic, end);
}

// Collides the batch's tracked contacts again, and solves the impacts that this substep would have.
static void meet_impacts(const BatchRun *run, float elapsed)
{
    const SolvePlan *plan = &run->solver->plan;
    Range tracked = run->batch->tracked;
    bool has_elastic = false;
    if (tracked.begin < tracked.end) {
        run_listed_pass(run, &plan->tracked_blocks, tracked, PASS_STORE);
        has_elastic = collide_tracked(run, elapsed);
        run_listed_pass(run, &plan->tracked_blocks, tracked, PASS_RELOAD);
    }
    for (int round = 0; round < (has_elastic ? MAX_IMPACT_ROUNDS : 1); round++) {
        run_listed_pass(run, &plan->watched_blocks, run->batch->watched, PASS_FIND_IMPACTS);
        if (!solve_impacts(run, round > 0))
            break;
    }
}

// One of the batch's own substeps, of which it has taken `done` in this tick.
static void take_substep(const BatchRun *run, uint32_t done)
{
    const Batch *batch = run->batch;
    SolvePasses passes = passes_of(batch->solve_class);
    uint32_t slots = batch->gyroscopic.end - batch->steady.begin;
    BodyJob job = {run, run->data.classes[batch->solve_class].substep, done > 0 && passes != PASSES_JOINTED};
    if (job.repeat_impulses)
        run_tracked_pass(run, PASS_WITHDRAW);
    if (batch->watched.begin < batch->watched.end)
        meet_impacts(run, (float)done * job.substep);
    jobs_for(run->jobs, slots, SLOTS_A_JOB, integrate_velocities_job, &job);
    if (job.repeat_impulses)
        run_tracked_pass(run, PASS_WARM_START);
    else
        run_pass(run, PASS_WARM_START);
    run_pass(run, PASS_BIASED);
    jobs_for(run->jobs, slots, SLOTS_A_JOB, integrate_positions_job, &job);
    if (passes == PASSES_WATCHED && batch->watched.begin < batch->watched.end)
        finish_impacts(run);
    run_pass(run, PASS_RELAX);
}

void advance_batch(const BatchRun *run, uint32_t from, uint32_t to)
{
    uint32_t multiplier = substep_multiplier(run->batch->solve_class);
    if (from == 0)
        run_pass(run, PASS_PREPARE);
    for (uint32_t done = from * multiplier; done < to * multiplier; done++)
        take_substep(run, done);
    if (to == run->solver->tick.substeps)
        run_pass(run, PASS_STORE);
}
