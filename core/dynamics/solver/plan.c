#include "dynamics/solver/plan.h"

// The constraints are counting-sorted into buckets: (colour * SOLVE_CLASSES + class) * PAIR_KINDS + kind.
enum { BUCKETS_A_COLOR = SOLVE_CLASSES * PAIR_KINDS, COLORS_A_ROUND = 64 };

// Each class moves its own copy of a kinematic body, as the classes take steps of different lengths.
static uint32_t kinematic_proxy_for(SolvePlan *plan, IslandSet *island_set, uint32_t end, uint8_t solve_class)
{
    assert(end > IMMOVABLE);
    assert(solve_class < SOLVE_CLASSES);
    uint32_t body = (end & ~IMMOVABLE) - 1, *latest = &plan->proxies.items[body];
    const SolverBody *known =
        *latest < island_set->solver_bodies.count ? &island_set->solver_bodies.items[*latest] : NULL;
    if (!known || !known->is_proxy || known->body != body || known->solve_class != solve_class) {
        *latest = island_set->solver_bodies.count;
        array_push(&island_set->solver_bodies,
                   (SolverBody){.body = body, .solve_class = solve_class, .is_proxy = true});
    }
    return IMMOVABLE | (*latest + 1);
}

// From here on, an immovable end holds its proxy's index among the solver bodies, plus 1.
static void add_kinematic_proxies(SolvePlan *plan, IslandSet *island_set, MechanismSet *mechanism_set)
{
    while (plan->proxies.count < island_set->ends.count)
        array_push(&plan->proxies, NONE);
    array_each (IslandConstraint, constraint, &island_set->constraints) {
        uint8_t solve_class = island_set->solver_bodies.items[minu(constraint->a, constraint->b)].solve_class;
        constraint->bucket += solve_class * PAIR_KINDS;
        if (constraint->a > IMMOVABLE)
            constraint->a = kinematic_proxy_for(plan, island_set, constraint->a, solve_class);
        if (constraint->b > IMMOVABLE)
            constraint->b = kinematic_proxy_for(plan, island_set, constraint->b, solve_class);
    }
    array_each (const Mechanism, mechanism, &mechanism_set->mechanisms) {
        uint32_t *ends = mechanism_set->ends.items + mechanism->first_body;
        for (uint32_t i = 0; i < mechanism_set->topologies.items[mechanism->topology].body_count; i++)
            if (ends[i] > IMMOVABLE)
                ends[i] = kinematic_proxy_for(plan, island_set, ends[i],
                                              island_set->islands.items[mechanism->island].solve_class);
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
    uint32_t counts[SOLVE_CLASSES][2] = {0}, next = MAX_LANES;
    array_each (SolverBody, solver_body, &island_set->solver_bodies)
        solver_body->slot = counts[solver_body->solve_class][solver_body->gyroscopic]++;
    for (int solve_class = 0; solve_class < SOLVE_CLASSES; solve_class++) {
        plan->classes[solve_class] = (ClassPlan){.steady = take_slots(&next, counts[solve_class][0])};
        plan->classes[solve_class].gyroscopic = take_slots(&next, counts[solve_class][1]);
    }
    array_resize(&plan->solver_bodies, next);
    memset(plan->solver_bodies.items, 0xff, next * sizeof(uint32_t));
    for (uint32_t index = 0; index < island_set->solver_bodies.count; index++) {
        SolverBody *solver_body = &island_set->solver_bodies.items[index];
        solver_body->slot += solver_body->gyroscopic ? plan->classes[solver_body->solve_class].gyroscopic.begin
                                                     : plan->classes[solver_body->solve_class].steady.begin;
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
static uint32_t color_constraints(SolvePlan *plan, IslandConstraint *constraints, uint32_t count, uint32_t spare)
{
    uint32_t first_color = 0;
    uint64_t given = 0;
    array_resize(&plan->colors_used, spare + 1);
    array_zero(&plan->colors_used);
    uint64_t *used = plan->colors_used.items;
    plan->uncolored.count = 0;
    for (uint32_t index = 0; index < count; index++)
        if (!color_constraint(&constraints[index], used, spare, 0, &given))
            array_push(&plan->uncolored, index);
    while (plan->uncolored.count) {
        first_color += COLORS_A_ROUND;
        given = 0;
        array_zero(&plan->colors_used);
        uint32_t left = 0;
        array_each (const uint32_t, index, &plan->uncolored)
            if (!color_constraint(&constraints[*index], used, spare, first_color, &given))
                plan->uncolored.items[left++] = *index;
        plan->uncolored.count = left;
    }
    return first_color + (uint32_t)__builtin_popcountll(given);
}

// Whole mechanisms share no body, so only split joints need more than one colour. Returns a bound on the colours.
static uint32_t color_mechanisms(SolvePlan *plan, MechanismSet *mechanism_set, uint32_t spare)
{
    plan->split_joints.count = 0;
    for (uint32_t index = 0; index < mechanism_set->mechanisms.count; index++) {
        const Mechanism *mechanism = &mechanism_set->mechanisms.items[index];
        const uint32_t *ends = mechanism_set->ends.items + mechanism->first_body;
        if (mechanism_set->topologies.items[mechanism->topology].is_split)
            array_push(&plan->split_joints, (IslandConstraint){ends[0], ends[1], index, 0});
    }
    if (!plan->split_joints.count)
        return 1;
    uint32_t colors = color_constraints(plan, plan->split_joints.items, plan->split_joints.count, spare);
    array_each (const IslandConstraint, joint, &plan->split_joints)
        mechanism_set->mechanisms.items[joint->source].color = joint->bucket / BUCKETS_A_COLOR;
    return colors;
}

typedef struct {
    SolvePlan *plan;
    const IslandSet *island_set;
    const MechanismSet *mechanism_set;
    const KernelSet *kernels;
    uint32_t next_mechanism; // in the plan's order
} Layout;

static uint32_t class_of(const Layout *layout, const Mechanism *mechanism)
{
    return layout->island_set->islands.items[mechanism->island].solve_class;
}

static uint32_t sort_key(const Layout *layout, uint32_t index, uint32_t colors)
{
    const Mechanism *mechanism = &layout->mechanism_set->mechanisms.items[index];
    return colors ? class_of(layout, mechanism) * colors + mechanism->color : mechanism->topology;
}

// Sorts the mechanisms by class, colour and topology, with a counting sort for the last and another for the first two.
static void sort_mechanisms(const Layout *layout, uint32_t colors)
{
    SolvePlan *plan = layout->plan;
    uint32_t count = layout->mechanism_set->mechanisms.count;
    array_resize(&plan->mechanism_order, count);
    array_resize(&plan->unsorted, count);
    for (uint32_t round = 0; round < 2 && count; round++) {
        uint32_t *sorted = round ? plan->mechanism_order.items : plan->unsorted.items;
        array_resize(&plan->buckets, 1 + (round ? SOLVE_CLASSES * colors : layout->mechanism_set->topologies.count));
        array_zero(&plan->buckets);
        uint32_t *starts = plan->buckets.items;
        for (uint32_t index = 0; index < count; index++)
            starts[1 + sort_key(layout, index, round * colors)]++;
        for (uint32_t key = 1; key < plan->buckets.count; key++)
            starts[key] += starts[key - 1];
        for (uint32_t i = 0; i < count; i++) {
            uint32_t index = round ? plan->unsorted.items[i] : i;
            sorted[starts[sort_key(layout, index, round * colors)]++] = index;
        }
    }
}

static size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// Cuts `count` constraints into blocks, and returns the index of the first constraint.
static uint32_t add_blocks(const Layout *layout, uint32_t count, uint8_t solve_class, uint8_t kind, BlockSize size)
{
    SolvePlan *plan = layout->plan;
    uint32_t first = plan->constraints.count, lanes = layout->kernels->lanes;
    assert(count > 0 && lanes <= MAX_LANES);
    for (uint32_t done = 0; done < count; done += lanes) {
        if (kind == CONSTRAINT_TRACKED)
            array_push(&plan->tracked_blocks, plan->blocks.count);
        if (kind <= CONSTRAINT_TRACKED && passes_of(solve_class) != PASSES_SINGLE)
            array_push(&plan->watched_blocks, plan->blocks.count);
        array_push(&plan->blocks, (ConstraintBlock){first + done, (uint8_t)minu(lanes, count - done), kind, solve_class,
                                                    plan->histories, plan->memory});
        plan->memory += round_up(size.bytes, MAX_LANES * sizeof(float));
        plan->histories += passes_of(solve_class) == PASSES_SINGLE
                               ? 0
                               : (uint32_t)round_up((size_t)HISTORY_FLOATS * size.impulses, MAX_LANES);
    }
    plan->constraints.count += count;
    return first;
}

static void end_color(SolvePlan *plan, uint32_t first_block)
{
    if (first_block < plan->blocks.count)
        array_push(&plan->colors, (Range){first_block, plan->blocks.count});
}

// Replaces each bucket's count with the index of its first constraint.
static void lay_out_pairs(const Layout *layout, uint8_t solve_class, uint32_t colors)
{
    SolvePlan *plan = layout->plan;
    for (uint32_t color = 0; color < colors; color++) {
        uint32_t *buckets = plan->buckets.items + (size_t)(color * SOLVE_CLASSES + solve_class) * PAIR_KINDS,
                 first_block = plan->blocks.count;
        for (int kind = 0; kind < PAIR_KINDS; kind++)
            if (buckets[kind])
                buckets[kind] = add_blocks(layout, buckets[kind], solve_class, (uint8_t)kind,
                                           layout->kernels->pair_block_size(kind));
        end_color(plan, first_block);
    }
}

static void lay_out_mechanisms(Layout *layout, uint8_t solve_class)
{
    SolvePlan *plan = layout->plan;
    const Mechanism *mechanisms = layout->mechanism_set->mechanisms.items;
    const uint32_t *order = plan->mechanism_order.items;
    uint32_t first_block = plan->blocks.count, count = plan->mechanism_order.count;
    for (uint32_t begin = layout->next_mechanism, end = begin;
         begin < count && class_of(layout, &mechanisms[order[begin]]) == solve_class; begin = end) {
        const Mechanism *first = &mechanisms[order[begin]];
        while (end < count && mechanisms[order[end]].topology == first->topology &&
               mechanisms[order[end]].color == first->color && class_of(layout, &mechanisms[order[end]]) == solve_class)
            end++;
        const Topology *topology = &layout->mechanism_set->topologies.items[first->topology];
        for (uint32_t i = begin; i < end;) {
            uint32_t lanes = minu(end - i, layout->kernels->lanes);
            uint32_t at = add_blocks(layout, lanes, solve_class, CONSTRAINT_MECHANISM,
                                     layout->kernels->mechanism_block_size(topology, lanes));
            for (; lanes--; i++)
                plan->constraints.items[at++] =
                    (PlannedConstraint){.source = order[i], .island = mechanisms[order[i]].island};
        }
        if (end == count || mechanisms[order[end]].color != first->color) {
            end_color(plan, first_block);
            first_block = plan->blocks.count;
        }
        layout->next_mechanism = end;
    }
    end_color(plan, first_block);
}

static void lay_out_class(Layout *layout, uint8_t solve_class, uint32_t colors)
{
    SolvePlan *plan = layout->plan;
    ClassPlan *class_plan = &plan->classes[solve_class];
    class_plan->colors.begin = plan->colors.count;
    class_plan->tracked.begin = plan->tracked_blocks.count;
    class_plan->watched.begin = plan->watched_blocks.count;
    if (class_plan->steady.begin < class_plan->gyroscopic.end)
        lay_out_pairs(layout, solve_class, colors);
    lay_out_mechanisms(layout, solve_class);
    class_plan->colors.end = plan->colors.count;
    class_plan->tracked.end = plan->tracked_blocks.count;
    class_plan->watched.end = plan->watched_blocks.count;
}

static inline uint32_t slot_of_end(const SolverBody *solver_bodies, uint32_t end)
{
    if (end < IMMOVABLE)
        return solver_bodies[end].slot;
    return end == IMMOVABLE ? IMMOVABLE : IMMOVABLE | solver_bodies[(end & ~IMMOVABLE) - 1].slot;
}

void plan_solve(SolvePlan *plan, IslandSet *island_set, MechanismSet *mechanism_set, const KernelSet *kernels)
{
    add_kinematic_proxies(plan, island_set, mechanism_set);
    assign_slots(plan, island_set);
    Layout layout = {plan, island_set, mechanism_set, kernels, 0};
    uint32_t spare = island_set->solver_bodies.count;
    sort_mechanisms(&layout, color_mechanisms(plan, mechanism_set, spare));
    uint32_t colors = color_constraints(plan, island_set->constraints.items, island_set->constraints.count, spare);

    array_resize(&plan->buckets, (size_t)colors * BUCKETS_A_COLOR);
    array_zero(&plan->buckets);
    array_each (const IslandConstraint, constraint, &island_set->constraints)
        plan->buckets.items[constraint->bucket]++;
    plan->colors.count = plan->blocks.count = plan->constraints.count = plan->watched_blocks.count =
        plan->tracked_blocks.count = 0;
    plan->memory = plan->histories = 0;
    array_reserve(&plan->constraints, island_set->constraints.count + mechanism_set->mechanisms.count);
    for (int solve_class = 0; solve_class < SOLVE_CLASSES; solve_class++)
        lay_out_class(&layout, (uint8_t)solve_class, colors);

    const SolverBody *solver_bodies = island_set->solver_bodies.items;
    array_each (const IslandConstraint, constraint, &island_set->constraints)
        plan->constraints.items[plan->buckets.items[constraint->bucket]++] =
            (PlannedConstraint){slot_of_end(solver_bodies, constraint->a), slot_of_end(solver_bodies, constraint->b),
                                constraint->source, solver_bodies[minu(constraint->a, constraint->b)].island};
    array_each (uint32_t, end, &mechanism_set->ends)
        *end = slot_of_end(solver_bodies, *end);
    assert(plan->constraints.count == island_set->constraints.count + mechanism_set->mechanisms.count);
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
    array_free(&plan->watched_blocks);
    array_free(&plan->tracked_blocks);
    array_free(&plan->split_joints);
    array_free(&plan->mechanism_order);
    array_free(&plan->unsorted);
}
