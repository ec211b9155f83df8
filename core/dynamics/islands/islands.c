#include "dynamics/islands/islands.h"

#include "dynamics/bodies/inertia.h"
#include "dynamics/joints/rows.h"

static void add_solver_bodies(IslandSet *island_set, const BodySet *bodies)
{
    assert(island_set->solver_bodies.count == 0);
    while (island_set->ends.count < bodies->traits.count)
        array_push(&island_set->ends, IMMOVABLE);
    bitset_each (body, &bodies->awake) {
        uint32_t flags = bodies->traits.items[body].flags, index = island_set->solver_bodies.count;
        bool is_proxy = !(flags & BODY_DYNAMIC);
        island_set->ends.items[body] = is_proxy ? IMMOVABLE | (body + 1) : index;
        array_push(&island_set->solver_bodies,
                   (SolverBody){
                       .body = body, .island = index, .gyroscopic = !!(flags & BODY_GYROSCOPIC), .is_proxy = is_proxy});
    }
    island_set->awake_count = island_set->solver_bodies.count;
}

// Union-find with path halving. A root is always its island's first solver body.
static inline uint32_t find_root(SolverBody *solver_bodies, uint32_t index)
{
    while (solver_bodies[index].island != index)
        index = solver_bodies[index].island = solver_bodies[solver_bodies[index].island].island;
    return index;
}

static inline void unite(SolverBody *solver_bodies, uint32_t a, uint32_t b)
{
    uint32_t root_a = find_root(solver_bodies, a), root_b = find_root(solver_bodies, b);
    solver_bodies[maxu(root_a, root_b)].island = minu(root_a, root_b);
}

// Merges the islands of a constraint's ends. Returns one of its movable bodies, or NULL if it has none.
static inline SolverBody *join(IslandSet *island_set, const BodySet *bodies, uint32_t a, uint32_t b)
{
    assert(a != b || a & IMMOVABLE);
    SolverBody *solver_bodies = island_set->solver_bodies.items;
    if (!((a | b) & IMMOVABLE)) {
        unite(solver_bodies, a, b);
        return &solver_bodies[b];
    }
    if (a & b & IMMOVABLE)
        return NULL;
    SolverBody *movable = &solver_bodies[minu(a, b)];
    uint32_t proxied = maxu(a, b) & ~IMMOVABLE;
    if (proxied && is_moving(&bodies->motions.items[proxied - 1]))
        movable->kept_awake = true;
    return movable;
}

static void join_by_joints(IslandSet *island_set, const BodySet *bodies, const JointSet *joints, float duration)
{
    SolverBody *solver_bodies = island_set->solver_bodies.items;
    bitset_each (index, &joints->awake) {
        const Joint *joint = &joints->records.items[index];
        uint32_t a = posed_end(island_set, joint->a), b = posed_end(island_set, joint->b);
        SolverBody *end = join(island_set, bodies, a, b);
        if (!end)
            continue;
        end->is_jointed = solver_bodies[a & IMMOVABLE ? b : a].is_jointed = true;
        end->is_grounded |= (a | b) >> 31;
        JointDrive drive = joint_drive(joint, bodies, duration);
        end->kept_awake |= drive.is_running;
        end->is_sprung |= drive.frequency > 0;
        end->frequency = maxf(end->frequency, drive.frequency);
        end->drive_force += drive.force;
    }
}

static ConstraintKind kind_of_points(uint32_t count)
{
    assert(count >= 1 && count <= MAX_MANIFOLD_POINTS);
    return CONSTRAINT_ONE_POINT + minu(count - 1, 2);
}

// A penalty contact swings at √(k / m), for the reduced mass m.
static float penalty_frequency(const BodySet *bodies, const Contact *contact, const Manifold *manifold)
{
    float inverse_mass = bodies->traits.items[contact->a].inverse_mass + bodies->traits.items[contact->b].inverse_mass;
    return sqrtf(manifold->stiffness * (float)manifold->count * inverse_mass);
}

// How fast the smaller body would turn if it rolled off the other.
static float glancing_frequency(const BodySet *bodies, const Contact *contact)
{
    const BodyMotion *a = &bodies->motions.items[contact->a], *b = &bodies->motions.items[contact->b];
    const BodyTraits *of_a = body_traits_of(bodies, contact->a), *of_b = body_traits_of(bodies, contact->b);
    float radius = minf(of_a->radius, of_b->radius);
    Vec3 arm = narrow(dvec3_sub(b->center, a->center));
    return vec3_distance(b->velocity, of_a->radius > of_b->radius ? velocity_at(a, arm) : a->velocity) / radius;
}

// Whether b rides on a larger body that turns, whose friction needs the kernel's `carrier_drift`.
static bool is_carried(const BodySet *bodies, const Contact *contact, uint32_t end_a)
{
    if (end_a == IMMOVABLE)
        return false;
    const BodyTraits *a = body_traits_of(bodies, contact->a);
    return a->radius > MIN_CARRIER_SIZE * body_traits_of(bodies, contact->b)->radius &&
           vec3_length_squared(bodies->motions.items[contact->a].angular_velocity) >
               MIN_CARRIER_SPIN * MIN_CARRIER_SPIN;
}

static void add_contact_constraint(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts,
                                   uint32_t index)
{
    const Contact *contact = &contacts->pairs.items[index];
    uint32_t a = island_set->ends.items[contact->a], b = island_set->ends.items[contact->b];
    SolverBody *end = join(island_set, bodies, a, b);
    if (!end)
        return;
    end->is_on_curve |= !!(contact->flags & CONTACT_CONCAVE);
    end->supported |= (a | b) >> 31;
    end->touches = island_set->solver_bodies.items[a & IMMOVABLE ? b : a].touches = true;
    bool has_extras = contact->flags & CONTACT_COMPLIANT || is_carried(bodies, contact, a);
    if (contact->points && !has_extras && !(contact->flags & CONTACT_TRACKED)) {
        array_push(&island_set->constraints,
                   (IslandConstraint){a, b, contact->first_manifold, kind_of_points(contact->points)});
        return;
    }
    if (contact->flags & CONTACT_TRACKED) {
        array_push(&island_set->tracked, index);
        end->is_tracked = true;
        end->frequency = maxf(end->frequency, glancing_frequency(bodies, contact));
    }
    manifolds_each (at, contacts, contact) {
        const Manifold *manifold = &contacts->manifolds.items[at];
        ConstraintKind kind = contact->flags & CONTACT_TRACKED ? CONSTRAINT_TRACKED
                              : has_extras                     ? CONSTRAINT_COMPLIANT
                                                               : kind_of_points(manifold->count);
        if (contact->flags & CONTACT_COMPLIANT) {
            end->frequency = maxf(end->frequency, penalty_frequency(bodies, contact, manifold));
            end->is_sprung |= manifold->stiffness > 0 || vec3_length_squared(manifold->surface_velocity) > 0;
        }
        array_push(&island_set->constraints, (IslandConstraint){a, b, at, kind});
    }
}

static void add_contact_constraints(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts)
{
    uint32_t end = contacts->awake.count;
    for (uint32_t word = 0; (word = bitset_next_word(&contacts->awake, word, end)) < end; word++)
        for (uint64_t bits = contacts->awake.items[word] & contacts->active.items[word]; bits; bits &= bits - 1)
            add_contact_constraint(island_set, bodies, contacts, word * 64 + (uint32_t)__builtin_ctzll(bits));
}

static void add_body_load(IslandLoad *load, SolverBody *solver_body, const BodySet *bodies, Vec3 gravity, Dvec3 up)
{
    const BodyTraits *traits = body_traits_of(bodies, solver_body->body);
    float weight =
        traits->mass * vec3_length(body_acceleration(bodies, solver_body->body, gravity)) + solver_body->drive_force;
    float thickness = maxf(2 * traits->inner_radius, 0.1f * traits->radius),
          height = (float)dvec3_dot(bodies->motions.items[solver_body->body].center, up);
    load->supported_bodies += solver_body->supported;
    load->total_weight += weight;
    load->total_mass += traits->mass;
    float *greatest = solver_body->is_jointed ? &load->jointed_weight : &load->greatest_weight;
    *greatest = solver_body->is_jointed ? *greatest + weight : maxf(*greatest, weight);
    load->total_thickness += thickness;
    if (!solver_body->touches)
        return;
    load->bottom = minf(load->bottom, height);
    load->top = maxf(load->top, height);
    solver_body->frailty = traits->inverse_mass / thickness;
    load->frailty = maxf(load->frailty, solver_body->frailty);
}

static void add_to_island(Island *island, const SolverBody *solver_body, const BodySet *bodies)
{
    const BodyMotion *motion = &bodies->motions.items[solver_body->body];
    island->bodies++;
    island->is_fresh |= !body_has(bodies, solver_body->body, BODY_CONSTRAINED) && !is_moving(motion);
    island->is_jointed |= solver_body->is_jointed;
    island->is_tracked |= solver_body->is_tracked;
    island->is_sprung |= solver_body->is_sprung;
    island->supported |= solver_body->supported;
    island->kept_awake |= solver_body->kept_awake;
    island->margin = minf(island->margin, body_traits_of(bodies, solver_body->body)->margin);
    island->velocities = aabb_union(island->velocities, (Aabb){motion->velocity, motion->velocity});
    island->speed = maxf(island->speed, vec3_length(motion->velocity));
    island->frequency = maxf(island->frequency, solver_body->frequency);
    if (solver_body->gyroscopic || solver_body->is_jointed)
        island->frequency = maxf(island->frequency, vec3_length(motion->angular_velocity));
}

// A solver body's parent comes before it, so one pass in order replaces every parent with an island's index.
static void number_islands(IslandSet *island_set, const BodySet *bodies, Vec3 gravity)
{
    Dvec3 up = dvec3_unit(widen(vec3_negate(gravity)));
    SolverBody *solver_bodies = island_set->solver_bodies.items;
    for (uint32_t index = 0; index < island_set->solver_bodies.count; index++) {
        SolverBody *solver_body = &solver_bodies[index];
        if (solver_body->is_proxy)
            continue;
        bool root = solver_body->island == index;
        solver_body->island = root ? island_set->islands.count : solver_bodies[solver_body->island].island;
        if (root)
            array_push(&island_set->islands, (Island){.load = {.bottom = FLT_MAX, .top = -FLT_MAX},
                                                      .margin = FLT_MAX,
                                                      .velocities = aabb_empty(),
                                                      .sleep_time = FLT_MAX,
                                                      .first_asleep = NONE});
        Island *island = &island_set->islands.items[solver_body->island];
        add_to_island(island, solver_body, bodies);
        if (solver_body->touches || solver_body->is_jointed)
            add_body_load(&island->load, solver_body, bodies, gravity, up);
    }
}

void find_islands(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                  const TickSettings *tick)
{
    add_solver_bodies(island_set, bodies);
    join_by_joints(island_set, bodies, joints, tick->duration);
    add_contact_constraints(island_set, bodies, contacts);
    number_islands(island_set, bodies, tick->gravity);
    const SolverBody *solver_bodies = island_set->solver_bodies.items;
    array_each (const IslandConstraint, constraint, &island_set->constraints)
        island_set->islands.items[solver_bodies[minu(constraint->a, constraint->b)].island].constraints++;
}

void forget_islands(IslandSet *island_set)
{
    array_each (const SolverBody, solver_body, &island_set->solver_bodies)
        island_set->ends.items[solver_body->body] = IMMOVABLE;
    island_set->solver_bodies.count = island_set->constraints.count = island_set->islands.count = 0;
    island_set->tracked.count = 0;
}

void island_set_free(IslandSet *island_set)
{
    array_free(&island_set->solver_bodies);
    array_free(&island_set->constraints);
    array_free(&island_set->islands);
    array_free(&island_set->tracked);
    array_free(&island_set->previous);
    array_free(&island_set->ends);
}
