// A group that has lost the angular momentum E gets the rigid rotation w = I⁻¹ E about its centre of mass, where I is
// the inertia of all of it. That is the least change, in kinetic energy's metric, and no contact or joint feels it.
// Energy is taken by scaling the motion that is not rigid, which carries neither momentum.
#include "dynamics/islands/conservation.h"

#include "dynamics/bodies/inertia.h"

// The traits of a group.
enum {
    SEVERAL = 1 << 0, // it has more than one body
    CRASHES = 1 << 1, // it has a tracked contact
    LEANS = 1 << 2,   // something outside it may give it momentum
    DRIVEN = 1 << 3,  // something may give it energy
    SEEN = 1 << 4,    // `gravity_scale` is set
};

// Shares of a group's kinetic energy. A change under the first is the rounding of floats. Up to the second, its energy
// swings from tick to tick by the error of the integrator, and to take each rise would drain it.
#define ROUNDING_SHARE 1e-10
#define SWING_SHARE 2e-3

static bool needs_a_look(uint32_t traits)
{
    return (traits & (SEVERAL | LEANS)) == SEVERAL || (traits & (CRASHES | DRIVEN)) == CRASHES;
}

static IslandLink *root_of(Conservation *conservation, uint32_t island)
{
    IslandLink *links = conservation->links.items;
    while (links[island].parent != island)
        island = links[island].parent = links[links[island].parent].parent;
    return &links[island];
}

static uint32_t island_of(const IslandSet *island_set, uint32_t body)
{
    uint32_t end = body < island_set->ends.count ? island_set->ends.items[body] : IMMOVABLE;
    return end & IMMOVABLE ? NONE : island_set->solver_bodies.items[end].island;
}

static void join_islands(Conservation *conservation, const BodySet *bodies, const IslandSet *island_set,
                         const KeyArray *impacts)
{
    array_resize(&conservation->links, island_set->islands.count);
    for (uint32_t i = 0; i < island_set->islands.count; i++) {
        const Island *island = &island_set->islands.items[i];
        uint32_t traits = (island->bodies > 1 ? SEVERAL : 0) | (island->is_tracked ? CRASHES : 0) |
                          (island->supported ? LEANS : 0) | (island->kept_awake || island->is_sprung ? DRIVEN : 0);
        conservation->links.items[i] = (IslandLink){i, traits, .group = NONE};
    }
    array_each (const uint64_t, key, impacts) {
        uint32_t a = (uint32_t)(*key >> 32), b = (uint32_t)*key;
        uint32_t one = minu(island_of(island_set, a), island_of(island_set, b)),
                 other = maxu(island_of(island_set, a), island_of(island_set, b));
        if (one == NONE)
            continue;
        IslandLink *root = root_of(conservation, one);
        if (other == NONE) {
            uint32_t outsider = island_of(island_set, a) == NONE ? a : b;
            root->traits |= LEANS | (body_has(bodies, outsider, BODY_KINEMATIC | BODY_COMPLIANT) ? DRIVEN : 0);
        } else if (other != one) {
            IslandLink *joined = root_of(conservation, other);
            root->traits |= joined->traits | SEVERAL;
            joined->parent = root->parent;
        }
    }
}

// Forces, damping and locks lean on the world, and so do gears and pulleys.
static uint32_t traits_of(const BodyGraph *graph, const SolverBody *solver_body)
{
    const BodySet *bodies = graph->bodies;
    uint32_t body = solver_body->body;
    bool has_extras = body_has(bodies, body, BODY_HAS_EXTRAS), leans = solver_body->is_grounded || has_extras;
    bool is_driven = solver_body->pushed || body_has(bodies, body, BODY_CHARACTER);
    leans |= is_driven;
    const BodySettings *settings = &bodies->settings.items[body];
    is_driven |= has_extras && dvec3_length_squared(settings->torque) + vec3_length_squared(settings->pull_torque) > 0;
    edges_each (at, &graph->joints->edges, bodies->adjacency.items[body].first_joint) {
        const Joint *joint = &graph->joints->records.items[at / 2];
        leans |= joint->layout.type == CAROM_JOINT_GEAR || joint->layout.type == CAROM_JOINT_PULLEY;
    }
    return (leans ? LEANS : 0) | (is_driven ? DRIVEN : 0);
}

// Gravity has no moment about the centre of mass only if all feel it alike.
static void list_members(Conservation *conservation, const BodyGraph *graph, const IslandSet *island_set)
{
    conservation->members.count = 0;
    for (uint32_t i = 0; i < island_set->solver_bodies.count; i++) {
        const SolverBody *solver_body = &island_set->solver_bodies.items[i];
        IslandLink *root = solver_body->is_proxy ? NULL : root_of(conservation, solver_body->island);
        if (!root || !needs_a_look(root->traits))
            continue;
        float gravity_scale = body_traits_of(graph->bodies, solver_body->body)->gravity_scale;
        root->traits |= root->traits & SEEN && gravity_scale != root->gravity_scale ? LEANS : SEEN;
        root->gravity_scale = gravity_scale;
        root->traits |= traits_of(graph, solver_body);
        array_push(&conservation->members, i);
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

static void add_member(BodyGroup *group, const BodySet *bodies, const IslandSet *island_set, uint32_t body,
                       Vec3 gravity)
{
    const BodyMotion *before = motion_before(island_set, bodies, body), *after = &bodies->motions.items[body];
    if (group->mass == 0 && !(group->traits & LEANS)) {
        group->origin_before = *before;
        group->origin = *after;
    }
    double mass = body_traits_of(bodies, body)->mass;
    group->mass += mass;
    add_motion(&group->before, bodies, body, before, &group->origin_before);
    add_motion(&group->after, bodies, body, after, &group->origin);
    if (group->traits & LEANS) {
        group->work +=
            2 * mass *
            dvec3_dot(widen(body_acceleration(bodies, body, gravity)), dvec3_sub(after->center, before->center));
        return;
    }
    Mat3 own = body_inertia(bodies, body, after->rotation);
    group->inertia = dmat3_add(dmat3_add(group->inertia, (Dmat3){widen(own.x), widen(own.y), widen(own.z)}),
                               point_inertia(dvec3_sub(after->center, group->origin.center), mass));
}

static MotionSums about_center_of_mass(MotionSums sums, double mass)
{
    Dvec3 velocity = dvec3_scale(sums.momentum, 1 / mass);
    sums.angular_momentum = dvec3_sub(sums.angular_momentum, dvec3_cross(sums.moment, velocity));
    sums.energy -= dvec3_dot(sums.momentum, velocity);
    return sums;
}

// Takes up to `due` from the energy `spendable`, and returns how much.
static double pay(BodyGroup *group, double due, double spendable, double energy)
{
    if (!(due > SWING_SHARE * energy && spendable > 0))
        return 0;
    group->kept = sqrt(maxd(1 - due / spendable, 0));
    return mind(due, spendable);
}

// The share s of w adds 2 s w·L + s² w·E to twice the energy, and may add only what the group has lost or pays.
static void plan_in_flight(BodyGroup *group)
{
    MotionSums before = about_center_of_mass(group->before, group->mass),
               after = about_center_of_mass(group->after, group->mass);
    Dvec3 center = dvec3_scale(after.moment, 1 / group->mass);
    Dmat3 inverse = dmat3_inverse(dmat3_add(group->inertia, point_inertia(center, -group->mass)));
    Dvec3 lost = dvec3_sub(before.angular_momentum, after.angular_momentum);
    Dvec3 fix = dmat3_apply(inverse, lost), turning = dmat3_apply(inverse, after.angular_momentum);
    double along = dvec3_dot(fix, after.angular_momentum), squared = dvec3_dot(fix, lost);
    if (!(squared < INFINITY))
        return;
    group->rigid =
        (BodyMotion){dvec3_add(group->origin.center, center),
                     .velocity = vec3_add(group->origin.velocity, narrow(dvec3_scale(after.momentum, 1 / group->mass))),
                     .angular_velocity = narrow(turning)};
    bool may_gain = (group->traits & (CRASHES | DRIVEN)) != CRASHES;
    double spare = (may_gain ? maxd(before.energy, after.energy) : before.energy) - after.energy;
    spare += pay(group, 2 * along + squared - spare, after.energy - dvec3_dot(turning, after.angular_momentum),
                 after.energy);
    if (squared > ROUNDING_SHARE * after.energy)
        group->fix = dvec3_scale(fix, mind(1, (sqrt(along * along + squared * maxd(spare, 0)) - along) / squared));
}

static void plan_change(BodyGroup *group)
{
    double energy = group->after.energy;
    if (group->traits & LEANS)
        pay(group, energy - group->before.energy - group->work, energy, energy);
    else
        plan_in_flight(group);
}

static void change_motion(const BodyGroup *group, BodyMotion *motion)
{
    Dvec3 arm = dvec3_sub(motion->center, group->rigid.center), turning = widen(group->rigid.angular_velocity);
    Dvec3 rigid = dvec3_add(widen(group->rigid.velocity), dvec3_cross(turning, arm));
    motion->velocity =
        narrow(dvec3_add(dvec3_lerp(rigid, widen(motion->velocity), group->kept), dvec3_cross(group->fix, arm)));
    motion->angular_velocity =
        narrow(dvec3_add(dvec3_lerp(turning, widen(motion->angular_velocity), group->kept), group->fix));
}

// NULL if its group has turned out to need nothing.
static BodyGroup *group_of(Conservation *conservation, const SolverBody *member)
{
    IslandLink *root = root_of(conservation, member->island);
    if (!needs_a_look(root->traits))
        return NULL;
    if (root->group == NONE) {
        root->group = conservation->groups.count;
        array_push(&conservation->groups, (BodyGroup){root->traits, .kept = 1});
    }
    return &conservation->groups.items[root->group];
}

void conserve(Conservation *conservation, const BodyGraph *graph, const IslandSet *island_set, const KeyArray *impacts,
              const TickSettings *tick)
{
    const SolverBody *solver_bodies = island_set->solver_bodies.items;
    join_islands(conservation, graph->bodies, island_set, impacts);
    list_members(conservation, graph, island_set);
    conservation->groups.count = 0;
    array_each (const uint32_t, index, &conservation->members) {
        BodyGroup *group = group_of(conservation, &solver_bodies[*index]);
        if (group)
            add_member(group, graph->bodies, island_set, solver_bodies[*index].body, tick->gravity);
    }
    array_each (BodyGroup, group, &conservation->groups)
        plan_change(group);
    array_each (const uint32_t, index, &conservation->members) {
        const BodyGroup *group = group_of(conservation, &solver_bodies[*index]);
        if (!group || (group->kept == 1 && dvec3_length_squared(group->fix) == 0))
            continue;
        change_motion(group, &graph->bodies->motions.items[solver_bodies[*index].body]);
        body_redirected(graph, solver_bodies[*index].body, tick);
    }
}

void conservation_free(Conservation *conservation)
{
    array_free(&conservation->links);
    array_free(&conservation->members);
    array_free(&conservation->groups);
}
