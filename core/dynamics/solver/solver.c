#include "dynamics/solver/solver.h"

// Work is shared in pieces that take a few microseconds: smaller ones cost more to hand over than to do.
enum { CONSTRAINTS_A_JOB = 192, SLOTS_A_JOB = 1024, ROW_ARRAYS = 8 };

enum { SETTLING_PASSES = 6 };

static const float contact_damping_ratio = 10, joint_damping_ratio = 2;

static Softness soften(float omega_h, float damping_ratio, float substep)
{
    float divisor = 2 * damping_ratio + omega_h, stiffness = omega_h * divisor;
    return (Softness){omega_h / substep / divisor, stiffness / (1 + stiffness), 1 / (1 + stiffness)};
}

void solver_plan(Solver *solve, BodySet *bodies, const ContactSet *contacts, const JointSet *joints, TickSettings tick)
{
    solve->tick = tick;
    solve->substeps_done = 0;
    forget_islands(&solve->found);
    find_islands(&solve->found, bodies, contacts, joints, &tick);
    plan_solve(&solve->plan, &solve->found, solve->kernels);
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++) {
        float substep = tick.duration / (float)(tick.substeps * substep_multiplier(substep_class));
        float omega_h = is_cushioned(substep_class) ? CUSHIONED_OMEGA_H : CONTACT_OMEGA_H;
        solve->data.substep_classes[substep_class] =
            (SubstepTiming){substep, 1 / substep, soften(omega_h, contact_damping_ratio, substep),
                            soften(JOINT_OMEGA_H, joint_damping_ratio, substep)};
    }
}

static void reserve_memory(Solver *solve)
{
    size_t slots = solve->plan.solver_bodies.count;
    array_reserve(&solve->rows, ROW_ARRAYS * slots + solve->plan.blocks.count);
    array_reserve(&solve->memory, solve->plan.memory / sizeof(CacheLine) + 1);
    array_reserve(&solve->loads, solve->plan.constraints.count);
    MotionRow *rows = solve->rows.items;
    // The velocities come last, as the blocks' sinks follow them.
    solve->data.rows = (BodyRows){.moves = rows,
                                  .gains = rows + slots,
                                  .decays = rows + 2 * slots,
                                  .unforced = rows + 3 * slots,
                                  .responses = (ResponseRow *)(rows + 4 * slots),
                                  .placements = (PlacementRow *)(rows + 5 * slots),
                                  .principals = (PrincipalRow *)(rows + 6 * slots),
                                  .velocities = rows + 7 * slots};
    solve->data.first_sink = (uint32_t)slots;
    solve->data.memory = (char *)solve->memory.items;
    solve->data.loads = solve->loads.items;
    solve->data.constraints = solve->plan.constraints.items;
    solve->data.blocks = solve->plan.blocks.items;
}

typedef struct {
    const Solver *solve;
    SolverPass pass;
    uint32_t first_block;
} ConstraintJob;

static void run_constraints(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const ConstraintJob *job = context;
    job->solve->kernels->run_constraints(&job->solve->data, job->pass, job->first_block + begin,
                                         job->first_block + end);
}

static void pass_over_colors(const Solver *solve, Range colors, SolverPass pass, carom_jobs *jobs)
{
    for (uint32_t color = colors.begin; color < colors.end; color++) {
        Range blocks = solve->plan.colors.items[color];
        jobs_for(jobs, blocks.end - blocks.begin, CONSTRAINTS_A_JOB / solve->kernels->lanes, run_constraints,
                 &(ConstraintJob){solve, pass, blocks.begin});
    }
}

typedef struct {
    const Solver *solve;
    const SubstepClassPlan *substep_class;
    float substep;
    bool repeat_impulses;
} BodyJob;

static void accelerate_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    uint32_t first = job->substep_class->steady.begin;
    job->solve->kernels->accelerate(&job->solve->data.rows, job->repeat_impulses, first + begin, first + end);
}

static void advance_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const BodyJob *job = context;
    begin += job->substep_class->steady.begin;
    end += job->substep_class->steady.begin;
    uint32_t first_gyroscopic = minu(maxu(begin, job->substep_class->gyroscopic.begin), end);
    job->solve->kernels->advance(&job->solve->data.rows, job->substep, false, begin, first_gyroscopic);
    job->solve->kernels->advance(&job->solve->data.rows, job->substep, true, first_gyroscopic, end);
}

static void step_substep_class(const Solver *solve, int substep_class, bool first_of_tick, carom_jobs *jobs)
{
    const SubstepClassPlan *plan = &solve->plan.substep_classes[substep_class];
    uint32_t slots = plan->gyroscopic.end - plan->steady.begin;
    // A joint's directions turn with its bodies, so its impulses cannot just be repeated.
    BodyJob job = {solve, plan, solve->data.substep_classes[substep_class].substep,
                   !first_of_tick && !plan->has_joints};
    jobs_for(jobs, slots, SLOTS_A_JOB, accelerate_slots, &job);
    if (!job.repeat_impulses)
        pass_over_colors(solve, plan->colors, PASS_WARM_START, jobs);
    pass_over_colors(solve, plan->colors, PASS_BIASED, jobs);
    jobs_for(jobs, slots, SLOTS_A_JOB, advance_slots, &job);
    for (int pass = 0; substep_class >= FIRST_IMPACTED && pass < SETTLING_PASSES; pass++)
        pass_over_colors(solve, plan->colors, PASS_SETTLE, jobs);
    pass_over_colors(solve, plan->colors, PASS_RELAX, jobs);
}

void solver_begin(Solver *solve, const BodySet *bodies, ContactSet *contacts, JointSet *joints, carom_jobs *jobs)
{
    solve->data.manifolds = contacts->manifolds.items;
    solve->data.bodies = bodies;
    solve->data.joints = joints;
    reserve_memory(solve);
    jobs_for(jobs, solve->plan.solver_bodies.count, SLOTS_A_JOB / 4, solver_load_slots, solve);
    pass_over_colors(solve, (Range){0, solve->plan.colors.count}, PASS_PREPARE, jobs);
}

void solver_substep(Solver *solve, carom_jobs *jobs)
{
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++) {
        const SubstepClassPlan *plan = &solve->plan.substep_classes[substep_class];
        for (uint32_t i = 0; i < substep_multiplier(substep_class) && plan->steady.begin < plan->gyroscopic.end; i++)
            step_substep_class(solve, substep_class, solve->substeps_done == 0 && i == 0, jobs);
    }
    solve->substeps_done++;
}

// A joint's load is charged to one of its movable ends.
static void note_stretches(const Solver *solve, BodySet *bodies)
{
    float compliance = base_compliance(&solve->tick, JOINT_OMEGA_H);
    array_each (const ConstraintBlock, block, &solve->plan.blocks)
        for (uint32_t i = block->first; i < block->first + block->count && block->kind < CONSTRAINT_ONE_POINT; i++) {
            const PlannedConstraint *constraint = &solve->plan.constraints.items[i];
            uint32_t slot = constraint->a & IMMOVABLE ? constraint->b : constraint->a;
            BodyTraits *traits =
                &bodies->traits.items[solve->found.solver_bodies.items[solve->plan.solver_bodies.items[slot]].body];
            traits->stretch = maxf(traits->stretch, solve->loads.items[i] * compliance);
        }
}

void solver_end(Solver *solve, BodySet *bodies, carom_jobs *jobs)
{
    pass_over_colors(solve, (Range){0, solve->plan.colors.count}, PASS_STORE, jobs);
    note_stretches(solve, bodies);
}

void solver_free(Solver *solve)
{
    island_set_free(&solve->found);
    solve_plan_free(&solve->plan);
    array_free(&solve->rows);
    array_free(&solve->memory);
    array_free(&solve->loads);
}
