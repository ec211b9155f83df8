// Shares the time of the last step out among the things that caused it.
//
// The step keeps only the time of each phase, so that it pays nothing for this. Here each group of phases is divided in
// proportion to a rough count of the work that each thing gave it. The counts need only compare things within a group.
#include "base/error.h"
#include "world/world.h"

typedef enum { GROUP_BODIES, GROUP_COLLISION, GROUP_CONTINUOUS, GROUP_SOLVER, GROUP_SOFT, GROUP_COUNT } PhaseGroup;

// Of a pair's work, this share goes to the body with the more intricate shape, and the rest to the newer body.
static const double INTRICATE_SHARE = 2.0 / 3;

// In the solver's group, the unit is one substep of a manifold, or one step of a soft point.
static const double SOFT_CONTACT_WORK = 4;

typedef struct {
    double groups[GROUP_COUNT];
} Work;

typedef struct {
    const carom_world *world;
    ARRAY(Work) works;       // by a body's slot, and after those by a soft body's index
    ARRAY(double) intricacy; // by a body's slot
    IndexArray heaviest;     // by island: its heaviest body
    ARRAY(carom_load) loads;
} LoadTally;

static PhaseGroup group_of(StepPhase phase)
{
    if (phase == PHASE_NARROW || phase == PHASE_CONTINUOUS)
        return phase == PHASE_NARROW ? GROUP_COLLISION : GROUP_CONTINUOUS;
    if (phase == PHASE_SOFT_CONTACT || phase == PHASE_SOFT_CONTINUOUS)
        return GROUP_SOFT;
    return phase == PHASE_PREPARE || phase == PHASE_SOLVE ? GROUP_SOLVER : GROUP_BODIES;
}

// About how many times more a contact with the shape costs than one with a box. A contact meets only some of a shape's
// features, which is taken to be their square root.
static double intricacy_of(const carom_shape *shape)
{
    enum { BOX_TRIANGLES = 12 };
    double triangles = (double)shape->surface.triangle_count;
    if (shape->category == CATEGORY_CONCAVE)
        return 1 + sqrt(triangles);
    if (shape->category == CATEGORY_COMPOUND)
        return 1 + sqrt(shape->part_count) * intricacy_of(shape->parts[0].shape);
    return shape->solid.kind == CONVEX_HULL ? 1 + sqrt(triangles / BOX_TRIANGLES) : 1;
}

// Only a dynamic body is charged. `b` may be NONE.
static void charge_pair(LoadTally *tally, uint32_t a, uint32_t b, PhaseGroup group, double work)
{
    const BodySet *bodies = &tally->world->bodies;
    a = b != NONE && !body_has(bodies, a, BODY_DYNAMIC) ? b : a;
    b = b == NONE || !body_has(bodies, b, BODY_DYNAMIC) ? a : b;
    uint32_t newer = body_id(bodies, a) > body_id(bodies, b) ? a : b, older = a ^ b ^ newer;
    uint32_t intricate = tally->intricacy.items[older] > tally->intricacy.items[newer] ? older : newer;
    tally->works.items[intricate].groups[group] += INTRICATE_SHARE * work;
    tally->works.items[newer].groups[group] += (1 - INTRICATE_SHARE) * work;
}

// From 0 to 1: how near the pair came to passing through each other in a tick.
static double haste_of(const BodySet *bodies, const Contact *contact)
{
    const BodyTravel *a = &bodies->travels.items[contact->a], *b = &bodies->travels.items[contact->b];
    double travel = vec3_distance(a->moved, b->moved) + a->angular_moved + b->angular_moved;
    double thickness =
        minf(body_traits_of(bodies, contact->a)->inner_radius, body_traits_of(bodies, contact->b)->inner_radius);
    return travel < thickness ? travel / thickness : 1;
}

static void count_contacts(LoadTally *tally)
{
    const ContactSet *contacts = &tally->world->contacts;
    bitset_each (index, &contacts->awake) {
        const Contact *contact = &contacts->pairs.items[index];
        double manifolds = 0, intricacy = tally->intricacy.items[contact->a] * tally->intricacy.items[contact->b];
        manifolds_each (at, contacts, contact)
            manifolds++;
        charge_pair(tally, contact->a, contact->b, GROUP_BODIES, 1);
        charge_pair(tally, contact->a, contact->b, GROUP_COLLISION, intricacy * (1 + manifolds));
        charge_pair(tally, contact->a, contact->b, GROUP_CONTINUOUS,
                    intricacy * haste_of(&tally->world->bodies, contact));
        charge_pair(tally, contact->a, contact->b, GROUP_SOLVER, manifolds * tally->world->settings.substeps);
    }
}

static void count_joints(LoadTally *tally)
{
    const JointSet *joints = &tally->world->joints;
    bitset_each (index, &joints->awake)
        charge_pair(tally, joints->records.items[index].a, joints->records.items[index].b, GROUP_SOLVER,
                    tally->world->settings.substeps);
}

// An island takes extra substeps mostly to bear its heaviest body, which so pays for all of them.
static void count_extra_substeps(LoadTally *tally)
{
    const BodySet *bodies = &tally->world->bodies;
    const IslandSet *island_set = &tally->world->solver.island_set;
    for (uint32_t i = 0; i < island_set->islands.count; i++)
        array_push(&tally->heaviest, NONE);
    array_each (const SolverBody, each, &island_set->solver_bodies) {
        if (each->is_proxy || each->body >= bodies->traits.count)
            continue;
        uint32_t *heaviest = &tally->heaviest.items[each->island];
        if (*heaviest == NONE || body_traits_of(bodies, each->body)->mass > body_traits_of(bodies, *heaviest)->mass)
            *heaviest = each->body;
    }
    for (uint32_t i = 0; i < island_set->islands.count; i++) {
        const Island *island = &island_set->islands.items[i];
        if (tally->heaviest.items[i] != NONE)
            tally->works.items[tally->heaviest.items[i]].groups[GROUP_SOLVER] +=
                (double)island->constraints * tally->world->settings.substeps *
                (substep_multiplier(island->solve_class) - 1);
    }
}

static void count_soft_bodies(LoadTally *tally)
{
    const SoftSet *set = &tally->world->soft;
    for (uint32_t i = 0; i < set->state.records.count && i < set->bodies.count; i++) {
        if (set->state.records.items[i].asleep)
            continue;
        const SoftWork *done = &set->bodies.items[i].work;
        Work *work = &tally->works.items[tally->world->bodies.traits.count + i];
        double weight = (double)soft_weight(&set->state, i);
        work->groups[GROUP_SOFT] = weight + (double)done->pair_tests;
        work->groups[GROUP_SOLVER] =
            weight * (double)done->steps + SOFT_CONTACT_WORK * (double)(done->contacts + done->obstacle_tests);
    }
}

static void list_loads(LoadTally *tally)
{
    const carom_world *world = tally->world;
    Work times = {0}, totals = {0};
    for (StepPhase phase = 0; phase < PHASE_COUNT; phase++)
        times.groups[group_of(phase)] += world->phase_times[phase].milliseconds;
    array_each (const Work, work, &tally->works)
        for (PhaseGroup group = 0; group < GROUP_COUNT; group++)
            totals.groups[group] += work->groups[group];
    for (uint32_t i = 0, slots = world->bodies.traits.count; i < tally->works.count; i++) {
        carom_load load = {i < slots ? body_id(&world->bodies, i) : world->soft.state.records.items[i - slots].id, 0};
        for (PhaseGroup group = 0; group < GROUP_COUNT; group++)
            if (totals.groups[group] > 0)
                load.milliseconds += times.groups[group] * tally->works.items[i].groups[group] / totals.groups[group];
        if (load.id && load.milliseconds > 0)
            array_push(&tally->loads, load);
    }
}

static carom_status tally_loads(void *context)
{
    LoadTally *tally = context;
    const BodySet *bodies = &tally->world->bodies;
    array_resize(&tally->works, bodies->traits.count + tally->world->soft.state.records.count);
    array_zero(&tally->works);
    for (uint32_t body = 0; body < bodies->traits.count; body++) {
        array_push(&tally->intricacy, body_id(bodies, body) ? intricacy_of(body_shape(bodies, body)) : 0);
        if (bitset_has(&bodies->awake, body))
            tally->works.items[body] =
                (Work){{[GROUP_BODIES] = 1, [GROUP_COLLISION] = 1, [GROUP_CONTINUOUS] = 1, [GROUP_SOLVER] = 1}};
    }
    count_contacts(tally);
    count_joints(tally);
    count_extra_substeps(tally);
    count_soft_bodies(tally);
    list_loads(tally);
    return CAROM_OK;
}

carom_status carom_world_loads(const carom_world *world, carom_load *loads, size_t capacity, size_t *count,
                               carom_error *error)
{
    LoadTally tally = {.world = world};
    carom_status status = guarded(tally_loads, &tally, error);
    *count = status == CAROM_OK ? tally.loads.count : 0;
    for (size_t i = 0; i < *count && i < capacity; i++)
        loads[i] = tally.loads.items[i];
    array_free(&tally.works);
    array_free(&tally.intricacy);
    array_free(&tally.heaviest);
    array_free(&tally.loads);
    return status;
}
