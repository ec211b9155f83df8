#include "dynamics/islands/islands.h"

#include "dynamics/bodies/inertia.h"
#include "dynamics/joints/motors.h"

// A load is remembered for about half a second, so that an island does not flit between levels.
static const float stretch_kept = 0.95f;

// Joints are divided for the loads of the tick before, which is too late for a motor that starts with a jerk. The speed
// that it is about to add counts as a frequency this many times as high, so it turns by 1/32 of a radian a substep.
static const float frequency_of_surge = 16;

enum { MOST_IMPACTED_BODIES = 16 };
static const float hard_landing = 1; // m/s

static void enrol_bodies(IslandSet *found, const BodySet *bodies)
{
    while (found->ends.count < bodies->traits.count)
        array_push(&found->ends, IMMOVABLE);
    bitset_each (body, &bodies->awake) {
        uint32_t flags = bodies->traits.items[body].flags, index = found->solver_bodies.count;
        bool is_proxy = !(flags & BODY_DYNAMIC);
        found->ends.items[body] = is_proxy ? IMMOVABLE | (body + 1) : index;
        array_push(&found->solver_bodies,
                   (SolverBody){
                       .body = body, .island = index, .gyroscopic = !!(flags & BODY_GYROSCOPIC), .is_proxy = is_proxy});
    }
}

// Union-find with path halving. A root is always its island's first member.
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

// Returns a member at one of the ends, or NULL if neither can move.
static inline SolverBody *join(IslandSet *found, const BodySet *bodies, uint32_t a, uint32_t b)
{
    SolverBody *solver_bodies = found->solver_bodies.items;
    if (!((a | b) & IMMOVABLE)) {
        unite(solver_bodies, a, b);
        solver_bodies[a].constrained = solver_bodies[b].constrained = true;
        return &solver_bodies[b];
    }
    if (a & b & IMMOVABLE)
        return NULL;
    SolverBody *movable = &solver_bodies[minu(a, b)];
    uint32_t host = maxu(a, b) & ~IMMOVABLE;
    movable->constrained = true;
    if (host && is_moving(&bodies->motions.items[host - 1]))
        movable->driven = true;
    return movable;
}

static void note_spring(SolverBody *end, const BodySet *bodies, uint32_t a, uint32_t b, float stiffness)
{
    float inverse_mass = bodies->traits.items[a].inverse_mass + (b == NONE ? 0 : bodies->traits.items[b].inverse_mass);
    end->frequency = maxf(end->frequency, sqrtf(stiffness * inverse_mass));
}

// A joint reads the rotation even of a static body.
static uint32_t joint_end(const IslandSet *found, uint32_t body)
{
    if (body == NONE)
        return IMMOVABLE;
    return found->ends.items[body] == IMMOVABLE ? IMMOVABLE | (body + 1) : found->ends.items[body];
}

static void add_joint_constraints(IslandSet *found, const BodySet *bodies, const JointSet *joints, float duration)
{
    bitset_each (index, &joints->awake) {
        const Joint *constraint = &joints->records.items[index];
        uint32_t a = joint_end(found, constraint->a), b = joint_end(found, constraint->b);
        SolverBody *end = join(found, bodies, a, b);
        if (!end)
            continue;
        end->driven |= !!(constraint->flags & JOINT_RUNNING);
        if (constraint->flags & JOINT_RUNNING)
            end->frequency = maxf(end->frequency, frequency_of_surge * motor_surge(constraint, bodies, duration));
        if (constraint->kind == CONSTRAINT_SPRING)
            note_spring(end, bodies, constraint->a, constraint->b, constraint->stiffness);
        array_push(&found->constraints, (IslandConstraint){a, b, index, constraint->kind});
    }
}

static ConstraintKind kind_of_points(uint32_t count)
{
    return CONSTRAINT_ONE_POINT + minu(count - 1, 2);
}

static void add_contact_constraint(IslandSet *found, const BodySet *bodies, const ContactSet *contacts,
                                   const Contact *pair)
{
    uint32_t a = found->ends.items[pair->a], b = found->ends.items[pair->b];
    SolverBody *end = join(found, bodies, a, b);
    if (!end)
        return;
    end->supported |= (a | b) >> 31;
    if (pair->points && !(pair->flags & CONTACT_COMPLIANT)) {
        array_push(&found->constraints, (IslandConstraint){a, b, pair->first_manifold, kind_of_points(pair->points)});
        return;
    }
    manifolds_each (at, contacts, pair) {
        const Manifold *contact_manifold = &contacts->manifolds.items[at];
        bool compliant = contact_manifold->stiffness > 0 || contact_manifold->rolling_arm > 0;
        if (compliant)
            note_spring(end, bodies, pair->a, pair->b, contact_manifold->stiffness * (float)contact_manifold->count);
        array_push(
            &found->constraints,
            (IslandConstraint){a, b, at, compliant ? CONSTRAINT_COMPLIANT : kind_of_points(contact_manifold->count)});
    }
}

static void add_contact_constraints(IslandSet *found, const BodySet *bodies, const ContactSet *contacts)
{
    uint32_t end = contacts->awake.count;
    for (uint32_t word = 0; (word = bitset_next_word(&contacts->awake, word, end)) < end; word++)
        for (uint64_t bits = contacts->awake.items[word] & contacts->active.items[word]; bits; bits &= bits - 1)
            add_contact_constraint(found, bodies, contacts,
                                   &contacts->pairs.items[word * 64 + (uint32_t)__builtin_ctzll(bits)]);
}

static void weigh_solver_body(Island *group, const BodySet *bodies, uint32_t body, Vec3 gravity, Dvec3 up)
{
    const BodyTraits *traits = body_traits_of(bodies, body);
    const BodyMotion *motion = &bodies->motions.items[body];
    float weight = traits->mass * vec3_length(body_acceleration(bodies, body, gravity));
    float thickness = maxf(2 * traits->inner_radius, 0.1f * traits->radius),
          height = (float)dvec3_dot(motion->center, up);
    group->total_weight += weight;
    group->greatest_weight = maxf(group->greatest_weight, weight);
    group->total_thickness += thickness;
    group->bottom = minf(group->bottom, height);
    group->top = maxf(group->top, height);
    group->frailest = maxf(group->frailest, traits->inverse_mass / thickness);
    group->lightest = minf(group->lightest, traits->mass);
    if (traits->mass > group->heaviest) {
        group->heaviest = traits->mass;
        group->speed_of_heaviest = vec3_length(motion->velocity);
    }
}

static void add_to_island(Island *group, const SolverBody *entry, BodySet *bodies)
{
    BodyTraits *traits = &bodies->traits.items[entry->body];
    group->bodies++;
    group->supported_bodies += entry->supported;
    group->supported |= entry->supported;
    group->driven |= entry->driven;
    group->worst_stretch = maxf(group->worst_stretch, traits->stretch);
    group->total_stretch += traits->stretch;
    traits->stretch = traits->stretch > 1e-9f ? traits->stretch * stretch_kept : 0;
    group->frequency = maxf(group->frequency, entry->frequency);
    if (entry->gyroscopic)
        group->frequency = maxf(group->frequency, vec3_length(bodies->motions.items[entry->body].angular_velocity));
}

// A member's parent comes before it, so one pass in order turns every parent into an island's number.
static void number_islands(IslandSet *found, BodySet *bodies, Vec3 gravity)
{
    Dvec3 up = dvec3_unit(widen(vec3_negate(gravity)));
    SolverBody *solver_bodies = found->solver_bodies.items;
    for (uint32_t index = 0; index < found->solver_bodies.count; index++) {
        if (solver_bodies[index].is_proxy)
            continue;
        bool root = solver_bodies[index].island == index;
        solver_bodies[index].island = root ? found->islands.count : solver_bodies[solver_bodies[index].island].island;
        if (root)
            array_push(&found->islands, (Island){.bottom = FLT_MAX,
                                                 .top = -FLT_MAX,
                                                 .lightest = FLT_MAX,
                                                 .sleep_time = FLT_MAX,
                                                 .first_asleep = NONE});
        Island *group = &found->islands.items[solver_bodies[index].island];
        add_to_island(group, &solver_bodies[index], bodies);
        if (solver_bodies[index].constrained)
            weigh_solver_body(group, bodies, solver_bodies[index].body, gravity, up);
    }
}

// Whether a contact is about to stop an island, or has only just done so and would repeat the impulse.
static bool is_hard(const Manifold *contact_manifold, Vec3 closing, const Island *group, const TickSettings *tick)
{
    float force = contact_manifold->forces[0] + contact_manifold->forces[1] + contact_manifold->forces[2] +
                  contact_manifold->forces[3];
    return vec3_dot(closing, contact_manifold->normal) > hard_landing ||
           force * tick->duration > hard_landing * (float)tick->substeps * (float)group->bodies * group->heaviest / 4;
}

static Vec3 velocity_of_end(const IslandSet *found, const BodySet *bodies, uint32_t end)
{
    if (end == IMMOVABLE)
        return (Vec3){0};
    return bodies->motions.items[end & IMMOVABLE ? (end & ~IMMOVABLE) - 1 : found->solver_bodies.items[end].body]
        .velocity;
}

// One pass sends a blow through a row of bodies as a wave, which comes back as a rebound. A small island can afford the
// passes that stop them all at once.
static void count_constraints(IslandSet *found, const BodySet *bodies, const ContactSet *contacts,
                              const TickSettings *tick)
{
    array_each (const IslandConstraint, constraint, &found->constraints) {
        Island *group = &found->islands.items[found->solver_bodies.items[minu(constraint->a, constraint->b)].island];
        group->constraints++;
        if (group->bodies < 2 || group->bodies > MOST_IMPACTED_BODIES || constraint->bucket < CONSTRAINT_ONE_POINT)
            continue;
        Vec3 closing =
            vec3_sub(velocity_of_end(found, bodies, constraint->a), velocity_of_end(found, bodies, constraint->b));
        group->impacted |= is_hard(&contacts->manifolds.items[constraint->source], closing, group, tick);
    }
}

void find_islands(IslandSet *found, BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                  const TickSettings *tick)
{
    enrol_bodies(found, bodies);
    add_joint_constraints(found, bodies, joints, tick->duration);
    add_contact_constraints(found, bodies, contacts);
    number_islands(found, bodies, tick->gravity);
    count_constraints(found, bodies, contacts, tick);
    array_each (Island, group, &found->islands)
        group->substep_class = choose_substep_class(group, tick);
    array_each (SolverBody, entry, &found->solver_bodies)
        entry->substep_class = entry->is_proxy ? 0 : found->islands.items[entry->island].substep_class;
}

void forget_islands(IslandSet *found)
{
    array_each (const SolverBody, entry, &found->solver_bodies)
        found->ends.items[entry->body] = IMMOVABLE;
    found->solver_bodies.count = found->constraints.count = found->islands.count = 0;
}

void island_set_free(IslandSet *found)
{
    array_free(&found->solver_bodies);
    array_free(&found->constraints);
    array_free(&found->islands);
    array_free(&found->ends);
}
