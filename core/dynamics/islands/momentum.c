// A group that has lost the angular momentum E gets the rigid rotation w = I⁻¹ E about its centre of mass, where I is
// the inertia of all of it. That is the least change, in kinetic energy's metric, and no contact or joint feels it.
#include "dynamics/islands/momentum.h"

#include "dynamics/bodies/inertia.h"

// In `group_of`, before a group has its index.
#define ALONE NONE
#define ISOLATED (NONE - 1)
#define TIED (NONE - 2)

// A change whose energy is under this share of the group's own is the rounding of floats.
#define ROUNDING_SHARE 1e-10

static uint32_t root_of(MomentumPhase *phase, uint32_t island)
{
    uint32_t *parents = phase->parents.items;
    while (parents[island] != island)
        island = parents[island] = parents[parents[island]];
    return island;
}

static uint32_t island_of(const IslandSet *island_set, uint32_t body)
{
    uint32_t end = body < island_set->ends.count ? island_set->ends.items[body] : IMMOVABLE;
    return end & IMMOVABLE ? NONE : island_set->solver_bodies.items[end].island;
}

static void tie(MomentumPhase *phase, uint32_t island)
{
    if (island != NONE)
        phase->group_of.items[root_of(phase, island)] = TIED;
}

static void join_islands(MomentumPhase *phase, const IslandSet *island_set, const KeyArray *impacts)
{
    array_resize(&phase->parents, island_set->islands.count);
    array_resize(&phase->group_of, island_set->islands.count);
    uint32_t *states = phase->group_of.items;
    for (uint32_t i = 0; i < island_set->islands.count; i++) {
        const Island *island = &island_set->islands.items[i];
        phase->parents.items[i] = i;
        states[i] = island->supported ? TIED : island->bodies > 1 ? ISOLATED : ALONE;
    }
    array_each (const uint64_t, key, impacts) {
        uint32_t a = island_of(island_set, (uint32_t)(*key >> 32)), b = island_of(island_set, (uint32_t)*key);
        if (a == NONE || b == NONE) {
            tie(phase, minu(a, b));
            continue;
        }
        a = root_of(phase, a), b = root_of(phase, b);
        phase->parents.items[b] = a;
        states[a] = states[a] == TIED || states[b] == TIED ? TIED : ISOLATED;
    }
}

// Forces, damping and locks lean on the world, and so do gears and pulleys.
static void list_members(MomentumPhase *phase, const BodyGraph *graph, const IslandSet *island_set)
{
    phase->members.count = 0;
    for (uint32_t i = 0; i < island_set->solver_bodies.count; i++) {
        const SolverBody *solver_body = &island_set->solver_bodies.items[i];
        if (solver_body->is_proxy || phase->group_of.items[root_of(phase, solver_body->island)] != ISOLATED)
            continue;
        bool leans =
            solver_body->is_grounded || body_has(graph->bodies, solver_body->body, BODY_HAS_EXTRAS | BODY_CHARACTER);
        edges_each (at, &graph->joints->edges, graph->bodies->adjacency.items[solver_body->body].first_joint) {
            uint32_t type = graph->joints->records.items[at / 2].layout.type;
            leans |= type == CAROM_JOINT_GEAR || type == CAROM_JOINT_PULLEY;
        }
        if (leans)
            tie(phase, solver_body->island);
        else
            array_push(&phase->members, i);
    }
}

static void add_motion(MotionSums *sums, const BodySet *bodies, uint32_t body, const BodyMotion *motion,
                       const BodyMotion *origin)
{
    double mass = body_traits_of(bodies, body)->mass;
    Dvec3 place = dvec3_sub(motion->center, origin->center);
    Dvec3 velocity = dvec3_sub(widen(motion->velocity), widen(origin->velocity)),
          momentum = dvec3_scale(velocity, mass);
    Dvec3 spin = widen(body_angular_momentum(bodies, body, motion->rotation, motion->angular_velocity));
    sums->moment = dvec3_add(sums->moment, dvec3_scale(place, mass));
    sums->momentum = dvec3_add(sums->momentum, momentum);
    sums->angular_momentum = dvec3_add(sums->angular_momentum, dvec3_add(dvec3_cross(place, momentum), spin));
    sums->energy += dvec3_dot(velocity, momentum) + dvec3_dot(spin, widen(motion->angular_velocity));
}

// m (|x|² 1 - x xᵀ), by the parallel axis theorem.
static Dmat3 point_inertia(Dvec3 place, double mass)
{
    double squared = dvec3_length_squared(place);
    return dmat3_scale(
        dmat3_add(dmat3_diagonal((Dvec3){squared, squared, squared}), dmat3_outer(place, dvec3_scale(place, -1))),
        mass);
}

static void add_member(IsolatedGroup *group, const BodySet *bodies, const IslandSet *island_set, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body], *origin = &bodies->motions.items[group->first_body];
    double mass = body_traits_of(bodies, body)->mass;
    group->mass += mass;
    add_motion(&group->before, bodies, body, motion_before(island_set, bodies, body),
               motion_before(island_set, bodies, group->first_body));
    add_motion(&group->after, bodies, body, motion, origin);
    Mat3 own = body_inertia(bodies, body, motion->rotation);
    group->inertia = dmat3_add(dmat3_add(group->inertia, (Dmat3){widen(own.x), widen(own.y), widen(own.z)}),
                               point_inertia(dvec3_sub(motion->center, origin->center), mass));
}

static MotionSums about_center_of_mass(MotionSums sums, double mass)
{
    Dvec3 velocity = dvec3_scale(sums.momentum, 1 / mass);
    sums.angular_momentum = dvec3_sub(sums.angular_momentum, dvec3_cross(sums.moment, velocity));
    sums.energy -= dvec3_dot(sums.momentum, velocity);
    return sums;
}

// The share s of w adds 2 s w·L + s² w·E to twice the energy. It may add only what the tick has taken.
static void find_fix(IsolatedGroup *group)
{
    MotionSums before = about_center_of_mass(group->before, group->mass),
               after = about_center_of_mass(group->after, group->mass);
    group->center = dvec3_scale(after.moment, 1 / group->mass);
    Dmat3 inertia = dmat3_add(group->inertia, point_inertia(group->center, -group->mass));
    Dvec3 lost = dvec3_sub(before.angular_momentum, after.angular_momentum);
    Dvec3 fix = dmat3_apply(dmat3_inverse(inertia), lost);
    double along = dvec3_dot(fix, after.angular_momentum), squared = dvec3_dot(fix, lost);
    if (!(squared > ROUNDING_SHARE * after.energy && squared < INFINITY))
        return;
    double spare = maxd(before.energy - after.energy, 0);
    group->fix = dvec3_scale(fix, mind(1, (sqrt(along * along + squared * spare) - along) / squared));
}

static IsolatedGroup *group_of(MomentumPhase *phase, const SolverBody *member)
{
    uint32_t *index = &phase->group_of.items[root_of(phase, member->island)];
    if (*index == ISOLATED) {
        *index = phase->groups.count;
        array_push(&phase->groups, (IsolatedGroup){.first_body = member->body});
    }
    return *index == TIED ? NULL : &phase->groups.items[*index];
}

void keep_angular_momentum(MomentumPhase *phase, const BodyGraph *graph, const IslandSet *island_set,
                           const KeyArray *impacts, const TickSettings *tick)
{
    BodySet *bodies = graph->bodies;
    join_islands(phase, island_set, impacts);
    list_members(phase, graph, island_set);
    phase->groups.count = 0;
    array_each (const uint32_t, index, &phase->members) {
        const SolverBody *member = &island_set->solver_bodies.items[*index];
        IsolatedGroup *group = group_of(phase, member);
        if (!group)
            continue;
        add_member(group, bodies, island_set, member->body);
        // Gravity has no moment about the centre of mass only if all feel it alike.
        if (body_traits_of(bodies, member->body)->gravity_scale !=
            body_traits_of(bodies, group->first_body)->gravity_scale)
            tie(phase, member->island);
    }
    array_each (IsolatedGroup, group, &phase->groups)
        find_fix(group);
    array_each (const uint32_t, index, &phase->members) {
        const SolverBody *member = &island_set->solver_bodies.items[*index];
        const IsolatedGroup *group = group_of(phase, member);
        if (!group || dvec3_length_squared(group->fix) == 0)
            continue;
        BodyMotion *motion = &bodies->motions.items[member->body];
        Dvec3 arm =
            dvec3_sub(dvec3_sub(motion->center, bodies->motions.items[group->first_body].center), group->center);
        motion->velocity = vec3_add(motion->velocity, narrow(dvec3_cross(group->fix, arm)));
        motion->angular_velocity = vec3_add(motion->angular_velocity, narrow(group->fix));
        body_redirected(graph, member->body, tick);
    }
}

void momentum_phase_free(MomentumPhase *phase)
{
    array_free(&phase->parents);
    array_free(&phase->group_of);
    array_free(&phase->members);
    array_free(&phase->groups);
}
