// Builds the solver's manifolds from the geometric ones, and carries the old forces over for the warm start.
#include "collision/contacts/body_pair.h"
#include "collision/contacts/narrow_phase.h"

static float push_speed(const BodyTraits *a, const BodyTraits *b)
{
    return PUSH_SPEED_MARGINS * minf(pair_margin(a, b), MAX_PUSH_MARGIN);
}

// A spring and damper rebound with the restitution e if ζ = -ln e / √(π² + ln² e).
static float damping_ratio(float restitution)
{
    assert(restitution <= 1);
    if (restitution <= 0)
        return 1;
    double decay = -logarithm(restitution);
    return (float)(decay / sqrt(PI * PI + decay * decay));
}

// The points that overlap share the pair's stiffness; before any does, all do.
static float points_sharing(const LocalManifoldArray *local_manifolds)
{
    uint32_t overlapping = 0, all = 0;
    array_each (const LocalManifold, manifold, local_manifolds)
        for (uint32_t i = 0; i < manifold->count; i++, all++)
            overlapping += manifold->points[i].separation < 0;
    return (float)(overlapping ? overlapping : all);
}

// Two penalty stiffnesses act in series: k = k_a k_b / (k_a + k_b). Critical damping is 2 √(k m), for the reduced mass
// m.
static void set_compliance(Manifold *model, const BodySet *bodies, const Contact *contact, float restitution,
                           const LocalManifoldArray *local_manifolds)
{
    const BodySettings *a = &bodies->settings.items[contact->a], *b = &bodies->settings.items[contact->b];
    float radius_a = body_shape(bodies, contact->a)->round_radius,
          radius_b = body_shape(bodies, contact->b)->round_radius;
    model->rolling_arm =
        (float)maxd(a->rolling_resistance, b->rolling_resistance) * (radius_b > 0 ? radius_b : radius_a);
    model->surface_velocity =
        vec3_sub(body_surface_velocity(bodies, contact->b), body_surface_velocity(bodies, contact->a));
    double sum = a->stiffness + b->stiffness;
    if (sum == 0)
        return;
    float stiffness = (float)(a->stiffness > 0 && b->stiffness > 0 ? a->stiffness * b->stiffness / sum : sum);
    const BodyTraits *of_a = body_traits_of(bodies, contact->a), *of_b = body_traits_of(bodies, contact->b);
    float critical = 2 * sqrtf(stiffness / (of_a->inverse_mass + of_b->inverse_mass)),
          points = points_sharing(local_manifolds);
    model->stiffness = stiffness / points;
    model->damping = critical * damping_ratio(restitution) / points;
}

static void set_material(Manifold *model, const BodySet *bodies, const Contact *contact, const LocalManifold *manifold,
                         const LocalManifoldArray *local_manifolds)
{
    PairMaterial material = manifold_material((BodyPair){bodies, contact->a, contact->b}, manifold);
    model->friction = material.friction;
    if (contact->flags & CONTACT_COMPLIANT)
        set_compliance(model, bodies, contact, material.restitution, local_manifolds);
}

static uint32_t nearest_anchor(const Manifold *manifold, Vec3 offset, float *least)
{
    uint32_t nearest = 0;
    *least = FLT_MAX;
    for (uint32_t i = 0; i < manifold->count; i++) {
        float squared = vec3_length_squared(vec3_sub(manifold->anchors[i].offset, offset));
        nearest = squared < *least ? i : nearest;
        *least = minf(squared, *least);
    }
    return nearest;
}

// The new manifold that is most like an old one, or NULL if none faces its way.
static Manifold *matching_manifold(const Manifold *old, Manifold *built, uint32_t count, float radius)
{
    Manifold *match = NULL;
    float best = FLT_MAX;
    for (Manifold *manifold = built; manifold < built + count; manifold++) {
        float turn = 1 - vec3_dot(manifold->normal, old->normal), squared = 0;
        if (turn > MAX_MATCHING_TURN)
            continue;
        if (count > 1)
            nearest_anchor(manifold, old->anchors[0].offset, &squared);
        float cost = MATCHING_TURN_WEIGHT * turn * radius * radius + squared;
        match = cost < best ? manifold : match;
        best = minf(cost, best);
    }
    return match;
}

// Each force goes to the nearest new point, so the pair bears the same total load however its points come and go.
static void inherit_forces(Manifold *match, const Manifold *old)
{
    float squared;
    for (uint32_t i = 0; i < old->count; i++)
        match->forces[match->count > 1 ? nearest_anchor(match, old->anchors[i].offset, &squared) : 0] += old->forces[i];
    match->friction_force = vec3_add(match->friction_force, old->friction_force);
    match->rolling_torque = vec3_add(match->rolling_torque, old->rolling_torque);
    match->twist_torque += old->twist_torque;
    match->impulse += old->impulse;
}

// The solver takes a surface's velocity as constant through a tick. On a turntable it must be the velocity at the
// middle of the tick, which lies along the chord; with the tangent at the start, a load spirals outwards. A concave
// body's manifolds are taken at the middle already.
static void follow_turntable(Manifold *manifold, const ContactUpdate *update, const Contact *contact)
{
    float spin = vec3_dot(update->bodies->motions.items[contact->a].angular_velocity, manifold->normal);
    manifold->offset =
        vec3_add_scaled(manifold->offset, vec3_cross(manifold->normal, manifold->offset), spin * update->duration / 2);
}

void build_manifolds(const ContactUpdate *update, const Contact *contact, const LocalManifoldArray *local_manifolds,
                     Vec3 offset, Manifold *built)
{
    assert(local_manifolds->count > 0);
    const BodySet *bodies = update->bodies;
    const BodyTraits *a = body_traits_of(bodies, contact->a), *b = body_traits_of(bodies, contact->b);
    *built = (Manifold){.friction = pair_friction(a, b), .offset = offset, .push_speed = push_speed(a, b)};
    if (contact->flags & CONTACT_COMPLIANT)
        set_compliance(built, bodies, contact, pair_restitution(a, b), local_manifolds);
    for (uint32_t i = 1; i < local_manifolds->count; i++)
        built[i] = *built;
    for (uint32_t i = 0; i < local_manifolds->count; i++) {
        const LocalManifold *manifold = &local_manifolds->items[i];
        if (contact->flags & CONTACT_SECTIONED)
            set_material(&built[i], bodies, contact, manifold, local_manifolds);
        built[i].normal = manifold->normal;
        built[i].count = manifold->count;
        if (!(contact->flags & CONTACT_TRACKED) && body_shape(bodies, contact->a)->category == CATEGORY_CONVEX)
            follow_turntable(&built[i], update, contact);
        for (uint32_t point = 0; point < manifold->count; point++) {
            built[i].anchors[point] = (ManifoldAnchor){manifold->points[point].position, 1};
            built[i].separations[point] = manifold->points[point].separation;
        }
    }
    manifolds_each (at, update->contacts, contact) {
        const Manifold *old = &update->contacts->manifolds.items[at];
        Manifold *match = matching_manifold(old, built, local_manifolds->count, b->radius);
        if (match)
            inherit_forces(match, old);
    }
}
