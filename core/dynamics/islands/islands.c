#include "dynamics/islands/islands.h"

#include "dynamics/bodies/inertia.h"
#include "dynamics/joints/motors.h"

// A load is remembered for about half a second, so that an island does not flit between levels.
static const float stretch_kept = 0.95f;

// Joints are divided for the loads of the tick before, which is too late for a motor that starts with a jerk. The speed
// that it is about to add counts as a frequency this many times as high, so it turns by 1/32 of a radian a substep.
static const float frequency_of_surge = 16;

enum { MOST_STRUCK_BODIES = 16 };
static const float hard_landing = 1; // m/s

static void enrol_bodies(island_set *found, const body_set *bodies)
{
    while (found->ends.count < bodies->traits.count)
        array_push(&found->ends, IMMOVABLE);
    bitset_each (body, &bodies->awake) {
        uint32_t flags = bodies->traits.items[body].flags, index = found->members.count;
        bool guest = !(flags & BODY_DYNAMIC);
        found->ends.items[body] = guest ? IMMOVABLE | (body + 1) : index;
        array_push(&found->members,
                   (member){.body = body, .island = index, .tumbles = !!(flags & BODY_TUMBLES), .guest = guest});
    }
}

// Union-find with path halving. A root is always its island's first member.
static inline uint32_t find_root(member *members, uint32_t index)
{
    while (members[index].island != index)
        index = members[index].island = members[members[index].island].island;
    return index;
}

static inline void unite(member *members, uint32_t a, uint32_t b)
{
    uint32_t root_a = find_root(members, a), root_b = find_root(members, b);
    members[maxu(root_a, root_b)].island = minu(root_a, root_b);
}

// Returns a member at one of the ends, or NULL if neither can move.
static inline member *join(island_set *found, const body_set *bodies, uint32_t a, uint32_t b)
{
    member *members = found->members.items;
    if (!((a | b) & IMMOVABLE)) {
        unite(members, a, b);
        members[a].linked = members[b].linked = true;
        return &members[b];
    }
    if (a & b & IMMOVABLE)
        return NULL;
    member *movable = &members[minu(a, b)];
    uint32_t host = maxu(a, b) & ~IMMOVABLE;
    movable->linked = true;
    if (host && is_moving(&bodies->motions.items[host - 1]))
        movable->driven = true;
    return movable;
}

static void note_spring(member *end, const body_set *bodies, uint32_t a, uint32_t b, float stiffness)
{
    float inverse_mass = bodies->traits.items[a].inverse_mass + (b == NONE ? 0 : bodies->traits.items[b].inverse_mass);
    end->frequency = maxf(end->frequency, sqrtf(stiffness * inverse_mass));
}

// A joint reads the rotation even of a static body.
static uint32_t joint_end(const island_set *found, uint32_t body)
{
    if (body == NONE)
        return IMMOVABLE;
    return found->ends.items[body] == IMMOVABLE ? IMMOVABLE | (body + 1) : found->ends.items[body];
}

static void link_joints(island_set *found, const body_set *bodies, const joint_set *joints, float duration)
{
    bitset_each (index, &joints->awake) {
        const joint *link = &joints->links.items[index];
        uint32_t a = joint_end(found, link->a), b = joint_end(found, link->b);
        member *end = join(found, bodies, a, b);
        if (!end)
            continue;
        end->driven |= !!(link->flags & JOINT_RUNNING);
        if (link->flags & JOINT_RUNNING)
            end->frequency = maxf(end->frequency, frequency_of_surge * motor_surge(link, bodies, duration));
        if (link->kind == LINK_SPRING)
            note_spring(end, bodies, link->a, link->b, link->stiffness);
        array_push(&found->links, (found_link){a, b, index, link->kind});
    }
}

static link_kind kind_of_points(uint32_t count)
{
    return LINK_ONE_POINT + minu(count - 1, 2);
}

static void link_contact(island_set *found, const body_set *bodies, const contact_set *contacts, const contact *pair)
{
    uint32_t a = found->ends.items[pair->a], b = found->ends.items[pair->b];
    member *end = join(found, bodies, a, b);
    if (!end)
        return;
    end->supported |= (a | b) >> 31;
    if (pair->points && !(pair->flags & CONTACT_YIELDS)) {
        array_push(&found->links, (found_link){a, b, pair->first_manifold, kind_of_points(pair->points)});
        return;
    }
    manifolds_each (at, contacts, pair) {
        const manifold *touch = &contacts->manifolds.items[at];
        bool yields = touch->stiffness > 0 || touch->rolling_arm > 0;
        if (yields)
            note_spring(end, bodies, pair->a, pair->b, touch->stiffness * (float)touch->count);
        array_push(&found->links, (found_link){a, b, at, yields ? LINK_YIELDING : kind_of_points(touch->count)});
    }
}

static void link_contacts(island_set *found, const body_set *bodies, const contact_set *contacts)
{
    uint32_t end = contacts->awake.count;
    for (uint32_t word = 0; (word = bitset_next_word(&contacts->awake, word, end)) < end; word++)
        for (uint64_t bits = contacts->awake.items[word] & contacts->active.items[word]; bits; bits &= bits - 1)
            link_contact(found, bodies, contacts, &contacts->pairs.items[word * 64 + (uint32_t)__builtin_ctzll(bits)]);
}

static void weigh_member(island *group, const body_set *bodies, uint32_t body, vec3 gravity, dvec3 up)
{
    const body_traits *traits = body_traits_of(bodies, body);
    const body_motion *motion = &bodies->motions.items[body];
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

static void add_to_island(island *group, const member *entry, body_set *bodies)
{
    body_traits *traits = &bodies->traits.items[entry->body];
    group->bodies++;
    group->footings += entry->supported;
    group->supported |= entry->supported;
    group->driven |= entry->driven;
    group->worst_stretch = maxf(group->worst_stretch, traits->stretch);
    group->total_stretch += traits->stretch;
    traits->stretch = traits->stretch > 1e-9f ? traits->stretch * stretch_kept : 0;
    group->frequency = maxf(group->frequency, entry->frequency);
    if (entry->tumbles)
        group->frequency = maxf(group->frequency, vec3_length(bodies->motions.items[entry->body].angular_velocity));
}

// A member's parent comes before it, so one pass in order turns every parent into an island's number.
static void number_islands(island_set *found, body_set *bodies, vec3 gravity)
{
    dvec3 up = dvec3_unit(widen(vec3_negate(gravity)));
    member *members = found->members.items;
    for (uint32_t index = 0; index < found->members.count; index++) {
        if (members[index].guest)
            continue;
        bool root = members[index].island == index;
        members[index].island = root ? found->islands.count : members[members[index].island].island;
        if (root)
            array_push(&found->islands, (island){.bottom = FLT_MAX,
                                                 .top = -FLT_MAX,
                                                 .lightest = FLT_MAX,
                                                 .still_time = FLT_MAX,
                                                 .first_asleep = NONE});
        island *group = &found->islands.items[members[index].island];
        add_to_island(group, &members[index], bodies);
        if (members[index].linked)
            weigh_member(group, bodies, members[index].body, gravity, up);
    }
}

// Whether a contact is about to stop an island, or has only just done so and would repeat the impulse.
static bool is_hard(const manifold *touch, vec3 closing, const island *group, const tick_settings *tick)
{
    float force = touch->forces[0] + touch->forces[1] + touch->forces[2] + touch->forces[3];
    return vec3_dot(closing, touch->normal) > hard_landing ||
           force * tick->duration > hard_landing * (float)tick->substeps * (float)group->bodies * group->heaviest / 4;
}

static vec3 velocity_of_end(const island_set *found, const body_set *bodies, uint32_t end)
{
    if (end == IMMOVABLE)
        return (vec3){0};
    return bodies->motions.items[end & IMMOVABLE ? (end & ~IMMOVABLE) - 1 : found->members.items[end].body].velocity;
}

// One pass sends a blow through a row of bodies as a wave, which comes back as a rebound. A small island can afford the
// passes that stop them all at once.
static void count_links(island_set *found, const body_set *bodies, const contact_set *contacts,
                        const tick_settings *tick)
{
    array_each (const found_link, link, &found->links) {
        island *group = &found->islands.items[found->members.items[minu(link->a, link->b)].island];
        group->links++;
        if (group->bodies < 2 || group->bodies > MOST_STRUCK_BODIES || link->bucket < LINK_ONE_POINT)
            continue;
        vec3 closing = vec3_sub(velocity_of_end(found, bodies, link->a), velocity_of_end(found, bodies, link->b));
        group->struck |= is_hard(&contacts->manifolds.items[link->source], closing, group, tick);
    }
}

void find_islands(island_set *found, body_set *bodies, const contact_set *contacts, const joint_set *joints,
                  const tick_settings *tick)
{
    enrol_bodies(found, bodies);
    link_joints(found, bodies, joints, tick->duration);
    link_contacts(found, bodies, contacts);
    number_islands(found, bodies, tick->gravity);
    count_links(found, bodies, contacts, tick);
    array_each (island, group, &found->islands)
        group->level = choose_level(group, tick);
    array_each (member, entry, &found->members)
        entry->level = entry->guest ? 0 : found->islands.items[entry->island].level;
}

void forget_islands(island_set *found)
{
    array_each (const member, entry, &found->members)
        found->ends.items[entry->body] = IMMOVABLE;
    found->members.count = found->links.count = found->islands.count = 0;
}

void island_set_free(island_set *found)
{
    array_free(&found->members);
    array_free(&found->links);
    array_free(&found->islands);
    array_free(&found->ends);
}
