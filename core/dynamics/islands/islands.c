#include "dynamics/islands/islands.h"

#include "dynamics/bodies/inertia.h"
#include "dynamics/joints/motors.h"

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
        solver_bodies[a].constrained = solver_bodies[b].constrained = true;
        return &solver_bodies[b];
    }
    if (a & b & IMMOVABLE)
        return NULL;
    SolverBody *movable = &solver_bodies[minu(a, b)];
    uint32_t proxied = maxu(a, b) & ~IMMOVABLE;
    movable->constrained = true;
    if (proxied && is_moving(&bodies->motions.items[proxied - 1]))
        movable->kept_awake = true;
    return movable;
}

// Raises the frequency to that of the spring, √(k / m), for the reduced mass m.
static void note_spring(SolverBody *end, const BodySet *bodies, uint32_t a, uint32_t b, float stiffness)
{
    assert(stiffness >= 0);
    float inverse_mass = bodies->traits.items[a].inverse_mass + (b == NONE ? 0 : bodies->traits.items[b].inverse_mass);
    end->frequency = maxf(end->frequency, sqrtf(stiffness * inverse_mass));
}

// A joint reads the rotation even of a static body.
static uint32_t joint_end(const IslandSet *island_set, uint32_t body)
{
    if (body == NONE)
        return IMMOVABLE;
    return island_set->ends.items[body] == IMMOVABLE ? IMMOVABLE | (body + 1) : island_set->ends.items[body];
}

static void add_joint_constraints(IslandSet *island_set, const BodySet *bodies, const JointSet *joints, float duration)
{
    bitset_each (index, &joints->awake) {
        const Joint *joint = &joints->records.items[index];
        uint32_t a = joint_end(island_set, joint->a), b = joint_end(island_set, joint->b);
        SolverBody *end = join(island_set, bodies, a, b);
        if (!end)
            continue;
        end->kept_awake |= !!(joint->flags & JOINT_RUNNING);
        if (joint->flags & JOINT_RUNNING)
            end->frequency = maxf(end->frequency, SURGE_FREQUENCY_FACTOR * motor_surge(joint, bodies, duration));
        if (joint->kind == CONSTRAINT_SPRING)
            note_spring(end, bodies, joint->a, joint->b, joint->stiffness);
        array_push(&island_set->constraints, (IslandConstraint){a, b, index, joint->kind});
    }
}

static ConstraintKind kind_of_points(uint32_t count)
{
    assert(count >= 1 && count <= MAX_MANIFOLD_POINTS);
    return CONSTRAINT_ONE_POINT + minu(count - 1, 2);
}

static void add_contact_constraint(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts,
                                   const Contact *contact)
{
    uint32_t a = island_set->ends.items[contact->a], b = island_set->ends.items[contact->b];
    SolverBody *end = join(island_set, bodies, a, b);
    if (!end)
        return;
    end->supported |= (a | b) >> 31;
    if (contact->points && !(contact->flags & CONTACT_COMPLIANT)) {
        array_push(&island_set->constraints,
                   (IslandConstraint){a, b, contact->first_manifold, kind_of_points(contact->points)});
        return;
    }
    manifolds_each (at, contacts, contact) {
        const Manifold *manifold = &contacts->manifolds.items[at];
        bool compliant = manifold->stiffness > 0 || manifold->rolling_arm > 0;
        if (compliant)
            note_spring(end, bodies, contact->a, contact->b, manifold->stiffness * (float)manifold->count);
        array_push(&island_set->constraints,
                   (IslandConstraint){a, b, at, compliant ? CONSTRAINT_COMPLIANT : kind_of_points(manifold->count)});
    }
}

static void add_contact_constraints(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts)
{
    uint32_t end = contacts->awake.count;
    for (uint32_t word = 0; (word = bitset_next_word(&contacts->awake, word, end)) < end; word++)
        for (uint64_t bits = contacts->awake.items[word] & contacts->active.items[word]; bits; bits &= bits - 1)
            add_contact_constraint(island_set, bodies, contacts,
                                   &contacts->pairs.items[word * 64 + (uint32_t)__builtin_ctzll(bits)]);
}

static void add_body_load(Island *island, const BodySet *bodies, uint32_t body, Vec3 gravity, Dvec3 up)
{
    const BodyTraits *traits = body_traits_of(bodies, body);
    const BodyMotion *motion = &bodies->motions.items[body];
    float weight = traits->mass * vec3_length(body_acceleration(bodies, body, gravity));
    float thickness = maxf(2 * traits->inner_radius, 0.1f * traits->radius),
          height = (float)dvec3_dot(motion->center, up);
    island->total_weight += weight;
    island->greatest_weight = maxf(island->greatest_weight, weight);
    island->total_thickness += thickness;
    island->bottom = minf(island->bottom, height);
    island->top = maxf(island->top, height);
    island->max_inverse_mass_by_thickness =
        maxf(island->max_inverse_mass_by_thickness, traits->inverse_mass / thickness);
    island->lightest = minf(island->lightest, traits->mass);
    if (traits->mass > island->heaviest) {
        island->heaviest = traits->mass;
        island->speed_of_heaviest = vec3_length(motion->velocity);
    }
}

static void add_to_island(Island *island, const SolverBody *solver_body, BodySet *bodies)
{
    BodyTraits *traits = &bodies->traits.items[solver_body->body];
    island->bodies++;
    island->supported_bodies += solver_body->supported;
    island->supported |= solver_body->supported;
    island->kept_awake |= solver_body->kept_awake;
    island->worst_stretch = maxf(island->worst_stretch, traits->stretch);
    island->total_stretch += traits->stretch;
    traits->stretch = traits->stretch > 1e-9f ? traits->stretch * STRETCH_KEPT : 0;
    island->frequency = maxf(island->frequency, solver_body->frequency);
    if (solver_body->gyroscopic)
        island->frequency =
            maxf(island->frequency, vec3_length(bodies->motions.items[solver_body->body].angular_velocity));
}

// A solver body's parent comes before it, so one pass in order replaces every parent with an island's index.
static void number_islands(IslandSet *island_set, BodySet *bodies, Vec3 gravity)
{
    Dvec3 up = dvec3_unit(widen(vec3_negate(gravity)));
    SolverBody *solver_bodies = island_set->solver_bodies.items;
    for (uint32_t index = 0; index < island_set->solver_bodies.count; index++) {
        if (solver_bodies[index].is_proxy)
            continue;
        bool root = solver_bodies[index].island == index;
        solver_bodies[index].island =
            root ? island_set->islands.count : solver_bodies[solver_bodies[index].island].island;
        if (root)
            array_push(&island_set->islands, (Island){.bottom = FLT_MAX,
                                                      .top = -FLT_MAX,
                                                      .lightest = FLT_MAX,
                                                      .sleep_time = FLT_MAX,
                                                      .first_asleep = NONE});
        Island *island = &island_set->islands.items[solver_bodies[index].island];
        add_to_island(island, &solver_bodies[index], bodies);
        if (solver_bodies[index].constrained)
            add_body_load(island, bodies, solver_bodies[index].body, gravity, up);
    }
}

// Whether a contact is about to take a hard landing, or took one in the last tick and would repeat that impulse as its
// warm start.
static bool is_hard(const Manifold *manifold, Vec3 closing, const Island *island, const TickSettings *tick)
{
    float force = manifold->forces[0] + manifold->forces[1] + manifold->forces[2] + manifold->forces[3];
    return vec3_dot(closing, manifold->normal) > HARD_LANDING_SPEED ||
           force * tick->duration > HARD_LANDING_SPEED * (float)tick->substeps * (float)island->bodies *
                                        island->heaviest * HARD_LANDING_SHARE;
}

static Vec3 velocity_of_end(const IslandSet *island_set, const BodySet *bodies, uint32_t end)
{
    if (end == IMMOVABLE)
        return (Vec3){0};
    return bodies->motions.items[end & IMMOVABLE ? (end & ~IMMOVABLE) - 1 : island_set->solver_bodies.items[end].body]
        .velocity;
}

// Also marks the islands that are taking a hard landing. One pass sends an impact through a row of bodies as a wave,
// which comes back as a rebound. A small island can afford the extra passes that stop them all at once.
static void count_constraints(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts,
                              const TickSettings *tick)
{
    array_each (const IslandConstraint, constraint, &island_set->constraints) {
        Island *island =
            &island_set->islands.items[island_set->solver_bodies.items[minu(constraint->a, constraint->b)].island];
        island->constraints++;
        if (island->bodies < 2 || island->bodies > MAX_IMPACTED_BODIES || constraint->bucket < CONSTRAINT_ONE_POINT)
            continue;
        Vec3 closing = vec3_sub(velocity_of_end(island_set, bodies, constraint->a),
                                velocity_of_end(island_set, bodies, constraint->b));
        island->impacted |= is_hard(&contacts->manifolds.items[constraint->source], closing, island, tick);
    }
}

void find_islands(IslandSet *island_set, BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                  const TickSettings *tick)
{
    add_solver_bodies(island_set, bodies);
    add_joint_constraints(island_set, bodies, joints, tick->duration);
    add_contact_constraints(island_set, bodies, contacts);
    number_islands(island_set, bodies, tick->gravity);
    count_constraints(island_set, bodies, contacts, tick);
    array_each (Island, island, &island_set->islands)
        island->substep_class = choose_substep_class(island, tick);
    array_each (SolverBody, solver_body, &island_set->solver_bodies)
        solver_body->substep_class =
            solver_body->is_proxy ? 0 : island_set->islands.items[solver_body->island].substep_class;
}

void forget_islands(IslandSet *island_set)
{
    array_each (const SolverBody, solver_body, &island_set->solver_bodies)
        island_set->ends.items[solver_body->body] = IMMOVABLE;
    island_set->solver_bodies.count = island_set->constraints.count = island_set->islands.count = 0;
}

void island_set_free(IslandSet *island_set)
{
    array_free(&island_set->solver_bodies);
    array_free(&island_set->constraints);
    array_free(&island_set->islands);
    array_free(&island_set->previous);
    array_free(&island_set->ends);
}
