// Gauss-Seidel alone needs about as many passes as an island's mass ratio, or the square of its depth. So between
// passes the impulses leap along a heading p, which takes about the square root of that: the nonsmooth nonlinear
// conjugate gradient method (Silcowitz-Hansen, Niebe and Erleben, 2010). If a pass changed the impulses by Δ, then
//
//   β = |Δ|² / |Δ of the pass before|², or 0 if that is over 1;   λ += β p;   p = β p + Δ.
//
// Velocities are linear in the impulses, so they leap by the same rule, and no pass is needed to apply the leap. Each
// island has a β of its own and stops by itself, so its result does not depend on the others.
#include "dynamics/solver/solver.h"
#include "dynamics/solver/tuning.h"

// Lists the islands that PASS_FIND_IMPACTS marked in a block, unless they are listed already.
static void list_struck(const BatchRun *run, uint32_t block, bool only_for_bounces)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    const ConstraintBlock *solved = &solver->plan.blocks.items[block];
    const float *marks = solver->data.residuals + (size_t)block * MAX_LANES;
    for (uint32_t lane = 0; lane < solved->count; lane++) {
        if (marks[lane] == 0)
            continue;
        uint32_t island = solver->plan.constraints.items[solved->first + lane].island;
        if (marks[lane] < (only_for_bounces ? MARK_BOUNCES : solver->island_set.islands.items[island].least_impact))
            continue;
        if (!solver->progress.items[island].is_active)
            array_push(&convergence->islands, island);
        solver->progress.items[island].is_active = true;
    }
}

// Adds up the residuals of the active islands in a block, and returns whether it has any.
static bool add_active_residuals(Solver *solver, uint32_t block, bool adds)
{
    const ConstraintBlock *solved = &solver->plan.blocks.items[block];
    const PlannedConstraint *constraints = solver->plan.constraints.items + solved->first;
    const float *residuals = solver->data.residuals + (size_t)block * MAX_LANES;
    bool any = false;
    for (uint32_t lane = 0; lane < solved->count; lane++) {
        IslandProgress *progress = &solver->progress.items[constraints[lane].island];
        any |= progress->is_active;
        if (adds && progress->is_active)
            progress->residual += residuals[lane];
    }
    return any;
}

static void list_active(const BatchRun *run)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    convergence->blocks.count = convergence->colors.count = convergence->bodies.count =
        convergence->participants.count = 0;
    for (uint32_t color = run->batch->colors.begin; color < run->batch->colors.end; color++)
        for (uint32_t block = solver->plan.colors.items[color].begin; block < solver->plan.colors.items[color].end;
             block++)
            if (add_active_residuals(solver, block, false)) {
                array_push(&convergence->blocks, block);
                array_push(&convergence->colors, color);
            }
    for (uint32_t slot = run->batch->steady.begin; slot < run->batch->gyroscopic.end; slot++) {
        uint32_t index = solver->plan.solver_bodies.items[slot];
        const SolverBody *solver_body = index == NONE ? NULL : &solver->island_set.solver_bodies.items[index];
        if (solver_body && !solver_body->is_proxy && solver->progress.items[solver_body->island].is_active) {
            array_push(&convergence->participants,
                       (Participant){solver->data.rows.velocities[slot], slot, solver_body->island,
                                     body_traits_of(solver->data.bodies, solver_body->body)->mass});
            array_push(&convergence->bodies, (VelocityHistory){.before = solver->data.rows.velocities[slot],
                                                               .slot = slot,
                                                               .island = solver_body->island});
        }
    }
}

typedef struct {
    const BatchRun *run;
    const Iteration *iteration;
    const uint32_t *blocks;
} IterationJob;

static void iterate_blocks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const IterationJob *job = context;
    job->run->solver->kernels->iterate_constraints(&job->run->data, job->iteration, job->blocks + begin, end - begin);
}

static void run_active_blocks(const BatchRun *run, const Iteration *iteration)
{
    const Solver *solver = run->solver;
    const Convergence *convergence = &solver->workers.items[run->worker].convergence;
    for (uint32_t begin = 0, end = 0; begin < convergence->blocks.count; begin = end) {
        while (end < convergence->blocks.count && convergence->colors.items[end] == convergence->colors.items[begin])
            end++;
        jobs_for(run->jobs, end - begin, blocks_a_job(solver, convergence->blocks.items[begin]), iterate_blocks,
                 &(IterationJob){run, iteration, convergence->blocks.items + begin});
    }
}

// Also drops the blocks whose islands had all stopped before this pass.
static void measure_active(const BatchRun *run)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < convergence->blocks.count; i++) {
        convergence->blocks.items[kept] = convergence->blocks.items[i];
        convergence->colors.items[kept] = convergence->colors.items[i];
        kept += add_active_residuals(solver, convergence->blocks.items[i], true);
    }
    convergence->blocks.count = convergence->colors.count = kept;
}

// Stops the islands that are done, and gives the others their β. Friction joins in only once the normal impulses have
// settled, or have had two thirds of the passes. Before that it would turn their passing imbalances into sideways
// motion.
static void judge_islands(const BatchRun *run, uint32_t done)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    uint32_t kept = 0;
    array_each (const uint32_t, index, &convergence->islands) {
        const Island *island = &solver->island_set.islands.items[*index];
        IslandProgress *progress = &solver->progress.items[*index];
        float residual = progress->residual;
        bool has_friction = progress->has_friction;
        bool goes_on = residual > island->tolerance && (has_friction ? done : 3 * done / 2) < island->max_iterations;
        float momentum = residual < progress->last_residual ? residual / progress->last_residual : 0;
        *progress = goes_on ? (IslandProgress){0, residual, momentum, .is_active = true, .has_friction = has_friction}
                            : (IslandProgress){.is_active = !has_friction, .has_friction = !has_friction};
        solver->workers.items[run->worker].iterations += island->constraints;
        if (progress->is_active)
            convergence->islands.items[kept++] = *index;
    }
    convergence->islands.count = kept;
}

static void leap(Vec3 *velocity, Vec3 *before, Vec3 *heading, float momentum)
{
    Vec3 step = vec3_scale(*heading, momentum);
    *heading = vec3_add(step, vec3_sub(*velocity, *before));
    *before = *velocity = vec3_add(*velocity, step);
}

static void extrapolate_velocities(const BatchRun *run)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    uint32_t kept = 0;
    array_each (VelocityHistory, body, &convergence->bodies) {
        const IslandProgress *progress = &solver->progress.items[body->island];
        if (!progress->is_active)
            continue;
        MotionRow *velocity = &solver->data.rows.velocities[body->slot];
        leap(&velocity->linear, &body->before.linear, &body->heading.linear, progress->momentum);
        leap(&velocity->spin, &body->before.spin, &body->heading.spin, progress->momentum);
        convergence->bodies.items[kept++] = *body;
    }
    convergence->bodies.count = kept;
}

static MotionRow change_of(const Solver *solver, const Participant *body)
{
    const MotionRow *after = &solver->data.rows.velocities[body->slot];
    return (MotionRow){.linear = vec3_sub(after->linear, body->before.linear),
                       .spin = vec3_sub(after->spin, body->before.spin)};
}

// With friction, Newton's rule for a bounce can add energy (Kane, 1984). A share s of the change Δ in the velocities v
// adds s v·Δ + s² Δ·Δ / 2, weighted by mass, so an island that nothing drives keeps the share that adds none.
//
// The next warm start repeats all that constraints did to a velocity since `unforced`, so that takes the change too.
static void commit_changes(const BatchRun *run)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    array_each (const Participant, body, &convergence->participants) {
        MotionRow change = change_of(solver, body);
        IslandProgress *progress = &solver->progress.items[body->island];
        progress->along +=
            body->mass * vec3_dot(body->before.linear, change.linear) + vec3_dot(body->before.spin, change.spin);
        progress->squared += body->mass * vec3_length_squared(change.linear) + vec3_length_squared(change.spin);
    }
    array_each (const Participant, body, &convergence->participants) {
        const IslandProgress *progress = &solver->progress.items[body->island];
        bool is_driven = solver->island_set.islands.items[body->island].kept_awake;
        float share = is_driven ? 1 : clampf(-2 * progress->along / (progress->squared + FLT_MIN), 0, 1);
        MotionRow change = change_of(solver, body), *unforced = &solver->data.rows.unforced[body->slot];
        solver->data.rows.velocities[body->slot] =
            (MotionRow){.linear = vec3_add_scaled(body->before.linear, change.linear, share),
                        .spin = vec3_add_scaled(body->before.spin, change.spin, share)};
        unforced->linear = vec3_add_scaled(unforced->linear, change.linear, share);
        unforced->spin = vec3_add_scaled(unforced->spin, change.spin, share);
    }
    array_each (const Participant, body, &convergence->participants)
        solver->progress.items[body->island] = (IslandProgress){0};
}

static void copy_indices(IndexArray *to, const IndexArray *from)
{
    to->count = 0;
    array_each (const uint32_t, index, from)
        array_push(to, *index);
}

// The impulses that last are set aside meanwhile, so that those of the impact do not join them.
static void solve_listed(const BatchRun *run)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    array_each (const uint32_t, index, &convergence->islands)
        solver->progress.items[*index] = (IslandProgress){.is_active = true};
    list_active(run);
    IndexArray *set_aside = &convergence->set_aside;
    copy_indices(set_aside, &convergence->blocks);
    solver->kernels->iterate_constraints(&run->data, &(Iteration){.pass = PASS_SET_ASIDE}, set_aside->items,
                                         set_aside->count);
    for (uint32_t done = 0; convergence->islands.count; done++) {
        run_active_blocks(run, &(Iteration){PASS_IMPACT, done == 0, solver->progress.items});
        measure_active(run);
        judge_islands(run, done + 1);
        extrapolate_velocities(run);
    }
    solver->kernels->iterate_constraints(&run->data, &(Iteration){.pass = PASS_TAKE_BACK}, set_aside->items,
                                         set_aside->count);
    commit_changes(run);
}

bool solve_impacts(const BatchRun *run, bool only_for_bounces)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    assert(convergence->islands.count == 0);
    for (uint32_t i = run->batch->watched.begin; i < run->batch->watched.end; i++)
        list_struck(run, solver->plan.watched_blocks.items[i], only_for_bounces);
    copy_indices(&convergence->struck, &convergence->islands);
    if (convergence->struck.count)
        solve_listed(run);
    return convergence->struck.count;
}

void finish_impacts(const BatchRun *run)
{
    Solver *solver = run->solver;
    Convergence *convergence = &solver->workers.items[run->worker].convergence;
    copy_indices(&convergence->islands, &convergence->struck);
    convergence->struck.count = 0;
    if (convergence->islands.count)
        solve_listed(run);
}

void convergence_free(Convergence *convergence)
{
    array_free(&convergence->islands);
    array_free(&convergence->blocks);
    array_free(&convergence->colors);
    array_free(&convergence->bodies);
    array_free(&convergence->set_aside);
    array_free(&convergence->participants);
    array_free(&convergence->struck);
}
