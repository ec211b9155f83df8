#include "dynamics/solver/plan.h"

enum { COLORS_A_ROUND = 64 };

// Each batch moves its own copy of a kinematic body, as the batches are at different times.
static uint32_t kinematic_proxy_for(SolvePlan *plan, IslandSet *island_set, uint32_t end, uint32_t batch)
{
    assert(end > IMMOVABLE);
    uint32_t body = (end & ~IMMOVABLE) - 1, *latest = &plan->proxies.items[body];
    const SolverBody *known =
        *latest < island_set->solver_bodies.count ? &island_set->solver_bodies.items[*latest] : NULL;
    if (!known || !known->is_proxy || known->body != body || known->batch != batch) {
        *latest = island_set->solver_bodies.count;
        array_push(&island_set->solver_bodies,
                   (SolverBody){.body = body,
                                .batch = batch,
                                .solve_class = plan->batch_set.batches.items[batch].solve_class,
                                .is_proxy = true});
    }
    return IMMOVABLE | (*latest + 1);
}

static uint32_t batch_of(const IslandSet *island_set, const IslandConstraint *constraint)
{
    return island_set->solver_bodies.items[minu(constraint->a, constraint->b)].batch;
}

// From here on, an immovable end holds its proxy's index among the solver bodies, plus 1. In the same pass, each batch
// learns how many colours it has.
static void add_kinematic_proxies(SolvePlan *plan, IslandSet *island_set, MechanismSet *mechanism_set)
{
    while (plan->proxies.count < island_set->ends.count)
        array_push(&plan->proxies, NONE);
    array_each (IslandConstraint, constraint, &island_set->constraints) {
        uint32_t batch = batch_of(island_set, constraint), color = constraint->bucket / PAIR_KINDS;
        if (color >= plan->batch_set.batches.items[batch].contact_colors)
            plan->batch_set.batches.items[batch].contact_colors = color + 1;
        if (constraint->a > IMMOVABLE)
            constraint->a = kinematic_proxy_for(plan, island_set, constraint->a, batch);
        if (constraint->b > IMMOVABLE)
            constraint->b = kinematic_proxy_for(plan, island_set, constraint->b, batch);
    }
    array_each (const Mechanism, mechanism, &mechanism_set->mechanisms) {
        uint32_t *ends = mechanism_set->ends.items + mechanism->first_body;
        for (uint32_t i = 0; i < mechanism_set->topologies.items[mechanism->topology].body_count; i++)
            if (ends[i] > IMMOVABLE)
                ends[i] =
                    kinematic_proxy_for(plan, island_set, ends[i], island_set->islands.items[mechanism->island].batch);
    }
}

// Rounds up to whole blocks of lanes.
static Range take_slots(uint32_t *next, uint32_t count)
{
    Range taken = {*next, *next + (count + MAX_LANES - 1) / MAX_LANES * MAX_LANES};
    *next = taken.end;
    return taken;
}

static Range *slots_of(SolvePlan *plan, const SolverBody *solver_body)
{
    Batch *batch = &plan->batch_set.batches.items[solver_body->batch];
    return solver_body->gyroscopic ? &batch->gyroscopic : &batch->steady;
}

// An awake kinematic body has no batch, and no slot but those of its proxies.
static void assign_slots(SolvePlan *plan, IslandSet *island_set)
{
    uint32_t next = MAX_LANES;
    array_each (SolverBody, solver_body, &island_set->solver_bodies)
        if (solver_body->batch != NONE)
            solver_body->slot = slots_of(plan, solver_body)->end++;
    array_each (Batch, batch, &plan->batch_set.batches) {
        batch->steady = take_slots(&next, batch->steady.end);
        batch->gyroscopic = take_slots(&next, batch->gyroscopic.end);
    }
    array_resize(&plan->solver_bodies, next);
    memset(plan->solver_bodies.items, 0xff, next * sizeof(uint32_t));
    for (uint32_t index = 0; index < island_set->solver_bodies.count; index++) {
        SolverBody *solver_body = &island_set->solver_bodies.items[index];
        if (solver_body->batch == NONE)
            continue;
        solver_body->slot += slots_of(plan, solver_body)->begin;
        plan->solver_bodies.items[solver_body->slot] = index;
    }
}

static Batch *batch_of_contact(SolvePlan *plan, const IslandSet *island_set, const Contact *contact)
{
    uint32_t movable = minu(island_set->ends.items[contact->a], island_set->ends.items[contact->b]);
    return &plan->batch_set.batches.items[island_set->solver_bodies.items[movable].batch];
}

static void sort_tracked_contacts(SolvePlan *plan, const IslandSet *island_set, const ContactSet *contacts)
{
    array_resize(&plan->tracked_contacts, island_set->tracked.count);
    array_each (const uint32_t, index, &island_set->tracked)
        batch_of_contact(plan, island_set, &contacts->pairs.items[*index])->tracked_contacts.end++;
    uint32_t next = 0;
    array_each (Batch, batch, &plan->batch_set.batches) {
        uint32_t count = batch->tracked_contacts.end;
        batch->tracked_contacts = (Range){next, next};
        next += count;
    }
    array_each (const uint32_t, index, &island_set->tracked) {
        Batch *batch = batch_of_contact(plan, island_set, &contacts->pairs.items[*index]);
        plan->tracked_contacts.items[batch->tracked_contacts.end++] = *index;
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
    constraint->bucket += (first_color + (uint32_t)__builtin_ctzll(color)) * PAIR_KINDS;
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
        mechanism_set->mechanisms.items[joint->source].color = joint->bucket / PAIR_KINDS;
    return colors;
}

typedef struct {
    SolvePlan *plan;
    const IslandSet *island_set;
    const MechanismSet *mechanism_set;
    const KernelSet *kernels;
    uint32_t next_mechanism; // in the plan's order
} Layout;

typedef enum { BY_TOPOLOGY, BY_COLOR, BY_BATCH } MechanismKey;

static uint32_t key_of(const Layout *layout, uint32_t index, MechanismKey key)
{
    const Mechanism *mechanism = &layout->mechanism_set->mechanisms.items[index];
    return key == BY_TOPOLOGY ? mechanism->topology
           : key == BY_COLOR  ? mechanism->color
                              : layout->island_set->islands.items[mechanism->island].batch;
}

// A stable counting sort of the plan's mechanisms, by a key that is under `keys`.
static void sort_mechanisms(const Layout *layout, MechanismKey key, uint32_t keys)
{
    SolvePlan *plan = layout->plan;
    IndexArray unsorted = plan->mechanism_order;
    if (keys <= 1 || unsorted.count <= 1)
        return;
    array_resize(&plan->spare_order, unsorted.count);
    array_resize(&plan->buckets, 1 + keys);
    array_zero(&plan->buckets);
    uint32_t *starts = plan->buckets.items;
    array_each (const uint32_t, index, &unsorted)
        starts[1 + key_of(layout, *index, key)]++;
    for (uint32_t i = 1; i < keys; i++)
        starts[i] += starts[i - 1];
    array_each (const uint32_t, index, &unsorted)
        plan->spare_order.items[starts[key_of(layout, *index, key)]++] = *index;
    plan->mechanism_order = plan->spare_order;
    plan->spare_order = unsorted;
}

static size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// Cuts `count` constraints into blocks, and returns the index of the first constraint.
static uint32_t add_blocks(const Layout *layout, Batch *batch, uint32_t count, uint8_t kind, const Topology *topology)
{
    SolvePlan *plan = layout->plan;
    uint8_t solve_class = batch->solve_class;
    uint32_t first = plan->constraints.count, lanes = layout->kernels->lanes;
    assert(count > 0 && lanes <= MAX_LANES);
    for (uint32_t done = 0; done < count; done += lanes) {
        uint32_t used = minu(lanes, count - done);
        BlockSize size = layout->kernels->block_size(kind, topology, used);
        if (kind == CONSTRAINT_TRACKED)
            array_push(&plan->tracked_blocks, plan->blocks.count);
        if (kind == CONSTRAINT_TRACKED ||
            (kind < CONSTRAINT_TRACKED && batch->has_landings && passes_of(solve_class) != PASSES_SINGLE))
            array_push(&plan->watched_blocks, plan->blocks.count);
        array_push(&plan->blocks,
                   (ConstraintBlock){first + done, (uint8_t)used, kind, solve_class, plan->histories, batch->bytes});
        batch->bytes += round_up(size.bytes, MAX_LANES * sizeof(float));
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
static void lay_out_pairs(const Layout *layout, Batch *batch)
{
    SolvePlan *plan = layout->plan;
    for (uint32_t color = 0; color < batch->contact_colors; color++) {
        uint32_t *buckets = plan->buckets.items + batch->first_bucket + (size_t)color * PAIR_KINDS,
                 first_block = plan->blocks.count;
        for (int kind = 0; kind < PAIR_KINDS; kind++)
            if (buckets[kind])
                buckets[kind] = add_blocks(layout, batch, buckets[kind], (uint8_t)kind, NULL);
        end_color(plan, first_block);
    }
}

static void lay_out_mechanisms(Layout *layout, uint32_t batch)
{
    SolvePlan *plan = layout->plan;
    const Mechanism *mechanisms = layout->mechanism_set->mechanisms.items;
    const uint32_t *order = plan->mechanism_order.items;
    uint32_t first_block = plan->blocks.count, count = plan->mechanism_order.count;
    for (uint32_t begin = layout->next_mechanism, end = begin;
         begin < count && key_of(layout, order[begin], BY_BATCH) == batch; begin = end) {
        const Mechanism *first = &mechanisms[order[begin]];
        while (end < count && mechanisms[order[end]].topology == first->topology &&
               mechanisms[order[end]].color == first->color && key_of(layout, order[end], BY_BATCH) == batch)
            end++;
        const Topology *topology = &layout->mechanism_set->topologies.items[first->topology];
        uint32_t at =
            add_blocks(layout, &plan->batch_set.batches.items[batch], end - begin, CONSTRAINT_MECHANISM, topology);
        for (uint32_t i = begin; i < end; i++)
            plan->constraints.items[at++] =
                (PlannedConstraint){.source = order[i], .island = mechanisms[order[i]].island};
        if (end == count || mechanisms[order[end]].color != first->color) {
            end_color(plan, first_block);
            first_block = plan->blocks.count;
        }
        layout->next_mechanism = end;
    }
    end_color(plan, first_block);
}

static void lay_out_batch(Layout *layout, uint32_t index)
{
    SolvePlan *plan = layout->plan;
    Batch *batch = &plan->batch_set.batches.items[index];
    batch->colors.begin = plan->colors.count;
    batch->tracked.begin = plan->tracked_blocks.count;
    batch->watched.begin = plan->watched_blocks.count;
    lay_out_pairs(layout, batch);
    lay_out_mechanisms(layout, index);
    batch->colors.end = plan->colors.count;
    batch->tracked.end = plan->tracked_blocks.count;
    batch->watched.end = plan->watched_blocks.count;
    batch->memory = plan->memory;
    plan->memory += batch->bytes;
}

// The constraints are counting-sorted into buckets, by batch, colour and kind.
static void count_buckets(SolvePlan *plan, IslandSet *island_set)
{
    uint32_t buckets = 0;
    array_each (Batch, batch, &plan->batch_set.batches) {
        batch->first_bucket = buckets;
        buckets += batch->contact_colors * PAIR_KINDS;
    }
    array_resize(&plan->buckets, buckets);
    array_zero(&plan->buckets);
    array_each (IslandConstraint, constraint, &island_set->constraints) {
        constraint->bucket += plan->batch_set.batches.items[batch_of(island_set, constraint)].first_bucket;
        plan->buckets.items[constraint->bucket]++;
    }
}

static inline uint32_t slot_of_end(const SolverBody *solver_bodies, uint32_t end)
{
    if (end < IMMOVABLE)
        return solver_bodies[end].slot;
    return end == IMMOVABLE ? IMMOVABLE : IMMOVABLE | solver_bodies[(end & ~IMMOVABLE) - 1].slot;
}

void plan_solve(SolvePlan *plan, IslandSet *island_set, MechanismSet *mechanism_set, const ContactSet *contacts,
                const KernelSet *kernels, uint32_t workers)
{
    Layout layout = {plan, island_set, mechanism_set, kernels, 0};
    uint32_t spare = island_set->solver_bodies.count;
    color_constraints(plan, island_set->constraints.items, island_set->constraints.count, spare);
    uint32_t mechanism_colors = color_mechanisms(plan, mechanism_set, spare);
    array_resize(&plan->mechanism_order, mechanism_set->mechanisms.count);
    for (uint32_t i = 0; i < plan->mechanism_order.count; i++)
        plan->mechanism_order.items[i] = i;
    sort_mechanisms(&layout, BY_TOPOLOGY, mechanism_set->topologies.count);
    deal_batches(&plan->batch_set, island_set, mechanism_set, plan->mechanism_order.items, kernels->lanes, workers);
    sort_mechanisms(&layout, BY_COLOR, mechanism_colors);
    sort_mechanisms(&layout, BY_BATCH, plan->batch_set.batches.count);
    add_kinematic_proxies(plan, island_set, mechanism_set);
    assign_slots(plan, island_set);
    sort_tracked_contacts(plan, island_set, contacts);

    count_buckets(plan, island_set);
    plan->colors.count = plan->blocks.count = plan->constraints.count = plan->watched_blocks.count =
        plan->tracked_blocks.count = 0;
    plan->memory = plan->histories = 0;
    array_reserve(&plan->constraints, island_set->constraints.count + mechanism_set->mechanisms.count);
    for (uint32_t batch = 0; batch < plan->batch_set.batches.count; batch++)
        lay_out_batch(&layout, batch);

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
    array_free(&plan->spare_order);
    array_free(&plan->tracked_contacts);
    batch_set_free(&plan->batch_set);
}
