#include "dynamics/solver/plan.h"

// The constraints are counting-sorted into buckets: (colour * SUBSTEP_CLASSES + class) * CONSTRAINT_KINDS + kind.
enum { BUCKETS_A_COLOR = SUBSTEP_CLASSES * CONSTRAINT_KINDS, COLORS_A_ROUND = 64 };

// Each substep class moves its own copy of a kinematic body, as the classes take steps of different lengths.
static uint32_t kinematic_proxy_for(SolvePlan *plan, IslandSet *island_set, uint32_t end, uint8_t substep_class)
{
    assert(end > IMMOVABLE);
    assert(substep_class < SUBSTEP_CLASSES);
    uint32_t body = (end & ~IMMOVABLE) - 1, *latest = &plan->proxies.items[body];
    const SolverBody *known =
        *latest < island_set->solver_bodies.count ? &island_set->solver_bodies.items[*latest] : NULL;
    if (!known || !known->is_proxy || known->body != body || known->substep_class != substep_class) {
        *latest = island_set->solver_bodies.count;
        array_push(&island_set->solver_bodies,
                   (SolverBody){.body = body, .substep_class = substep_class, .is_proxy = true});
    }
    return IMMOVABLE | (*latest + 1);
}

// From here on, an immovable end holds its proxy's index among the solver bodies, plus 1.
static void add_kinematic_proxies(SolvePlan *plan, IslandSet *island_set)
{
    while (plan->proxies.count < island_set->ends.count)
        array_push(&plan->proxies, NONE);
    array_each (IslandConstraint, constraint, &island_set->constraints) {
        uint8_t substep_class = island_set->solver_bodies.items[minu(constraint->a, constraint->b)].substep_class;
        constraint->bucket += substep_class * CONSTRAINT_KINDS;
        if (constraint->a > IMMOVABLE)
            constraint->a = kinematic_proxy_for(plan, island_set, constraint->a, substep_class);
        if (constraint->b > IMMOVABLE)
            constraint->b = kinematic_proxy_for(plan, island_set, constraint->b, substep_class);
    }
}

// Rounds up to whole blocks of lanes.
static Range take_slots(uint32_t *next, uint32_t count)
{
    Range taken = {*next, *next + (count + MAX_LANES - 1) / MAX_LANES * MAX_LANES};
    *next = taken.end;
    return taken;
}

static void assign_slots(SolvePlan *plan, IslandSet *island_set)
{
    uint32_t counts[SUBSTEP_CLASSES][2] = {0}, next = MAX_LANES;
    array_each (SolverBody, solver_body, &island_set->solver_bodies)
        solver_body->slot = counts[solver_body->substep_class][solver_body->gyroscopic]++;
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++) {
        plan->substep_classes[substep_class] =
            (SubstepClassPlan){.steady = take_slots(&next, counts[substep_class][0])};
        plan->substep_classes[substep_class].gyroscopic = take_slots(&next, counts[substep_class][1]);
    }
    array_resize(&plan->solver_bodies, next);
    memset(plan->solver_bodies.items, 0xff, next * sizeof(uint32_t));
    for (uint32_t index = 0; index < island_set->solver_bodies.count; index++) {
        SolverBody *solver_body = &island_set->solver_bodies.items[index];
        solver_body->slot += solver_body->gyroscopic
                                 ? plan->substep_classes[solver_body->substep_class].gyroscopic.begin
                                 : plan->substep_classes[solver_body->substep_class].steady.begin;
        plan->solver_bodies.items[solver_body->slot] = index;
    }
}

// Greedy colouring: gives the constraint the first of this round's 64 colours that neither body has, or returns false
// if there is none. `spare` indexes an entry of `used` that stands for every immovable body.
static inline bool color_constraint(IslandConstraint *constraint, uint64_t *used, uint32_t spare, uint32_t first_color,
                                    uint64_t *given)
{
    assert(minu(constraint->a, constraint->b) < spare);
    uint32_t a = minu(constraint->a, spare), b = minu(constraint->b, spare);
    uint64_t taken = used[a] | used[b], color = ~taken & (taken + 1);
    if (!color)
        return false;
    used[a] |= color;
    used[b] |= color;
    used[spare] = 0;
    *given |= color;
    constraint->bucket += (first_color + (uint32_t)__builtin_ctzll(color)) * BUCKETS_A_COLOR;
    return true;
}

// Returns the number of colours. Only a body with more than 64 constraints needs a second round.
static uint32_t color_constraints(SolvePlan *plan, IslandSet *island_set)
{
    uint32_t spare = island_set->solver_bodies.count, first_color = 0;
    uint64_t given = 0;
    array_resize(&plan->colors_used, spare + 1);
    array_zero(&plan->colors_used);
    uint64_t *used = plan->colors_used.items;
    plan->uncolored.count = 0;
    for (uint32_t index = 0; index < island_set->constraints.count; index++)
        if (!color_constraint(&island_set->constraints.items[index], used, spare, 0, &given))
            array_push(&plan->uncolored, index);
    while (plan->uncolored.count) {
        first_color += COLORS_A_ROUND;
        given = 0;
        array_zero(&plan->colors_used);
        uint32_t left = 0;
        array_each (const uint32_t, index, &plan->uncolored)
            if (!color_constraint(&island_set->constraints.items[*index], used, spare, first_color, &given))
                plan->uncolored.items[left++] = *index;
        plan->uncolored.count = left;
    }
    return first_color + (uint32_t)__builtin_popcountll(given);
}

// Cuts a bucket's constraints into blocks, and replaces its count with the index of its first constraint.
static void add_blocks(SolvePlan *plan, uint32_t *bucket, uint8_t substep_class, uint8_t kind, const KernelSet *kernels)
{
    assert(*bucket > 0);
    assert(kernels->lanes <= MAX_LANES);
    uint32_t count = *bucket, first = plan->constraints.count;
    size_t size = kernels->block_size(kind);
    for (uint32_t done = 0; done < count; done += kernels->lanes, plan->memory += size)
        array_push(&plan->blocks, (ConstraintBlock){first + done, (uint8_t)minu(kernels->lanes, count - done), kind,
                                                    substep_class, plan->memory});
    *bucket = first;
    plan->constraints.count += count;
    plan->substep_classes[substep_class].has_joints |= kind < CONSTRAINT_ONE_POINT;
}

static void lay_out_substep_class(SolvePlan *plan, uint8_t substep_class, uint32_t colors, const KernelSet *kernels)
{
    SubstepClassPlan *layout = &plan->substep_classes[substep_class];
    layout->colors.begin = plan->colors.count;
    for (uint32_t color = 0; color < colors && layout->steady.begin < layout->gyroscopic.end; color++) {
        uint32_t *buckets = plan->buckets.items + (size_t)(color * SUBSTEP_CLASSES + substep_class) * CONSTRAINT_KINDS,
                 begin = plan->blocks.count;
        for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
            if (buckets[kind])
                add_blocks(plan, &buckets[kind], substep_class, (uint8_t)kind, kernels);
        if (begin < plan->blocks.count)
            array_push(&plan->colors, (Range){begin, plan->blocks.count});
    }
    layout->colors.end = plan->colors.count;
}

static inline uint32_t slot_of_end(const SolverBody *solver_bodies, uint32_t end)
{
    if (end < IMMOVABLE)
        return solver_bodies[end].slot;
    return end == IMMOVABLE ? IMMOVABLE : IMMOVABLE | solver_bodies[(end & ~IMMOVABLE) - 1].slot;
}

void plan_solve(SolvePlan *plan, IslandSet *island_set, const KernelSet *kernels)
{
    add_kinematic_proxies(plan, island_set);
    assign_slots(plan, island_set);
    uint32_t colors = color_constraints(plan, island_set);

    array_resize(&plan->buckets, (size_t)colors * BUCKETS_A_COLOR);
    array_zero(&plan->buckets);
    array_each (const IslandConstraint, constraint, &island_set->constraints)
        plan->buckets.items[constraint->bucket]++;
    plan->colors.count = plan->blocks.count = plan->constraints.count = 0;
    plan->memory = 0;
    array_reserve(&plan->constraints, island_set->constraints.count);
    for (int substep_class = 0; substep_class < SUBSTEP_CLASSES; substep_class++)
        lay_out_substep_class(plan, (uint8_t)substep_class, colors, kernels);

    const SolverBody *solver_bodies = island_set->solver_bodies.items;
    array_each (const IslandConstraint, constraint, &island_set->constraints)
        plan->constraints.items[plan->buckets.items[constraint->bucket]++] = (PlannedConstraint){
            slot_of_end(solver_bodies, constraint->a), slot_of_end(solver_bodies, constraint->b), constraint->source};
    assert(plan->constraints.count == island_set->constraints.count);
}

void solve_plan_free(SolvePlan *plan)
{
    array_free(&plan->colors);
    array_free(&plan->blocks);
    array_free(&plan->constraints);
    array_free(&plan->solver_bodies);
    array_free(&plan->colors_used);
    array_free(&plan->proxies);
    array_free(&plan->buckets);
    array_free(&plan->uncolored);
}
