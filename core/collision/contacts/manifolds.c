// From patches to manifolds.
#include "collision/contacts/narrow_phase.h"

// Overlap is undone at up to 1.5 m/s, and more gently between small bodies.
static float push_speed(const BodyTraits *a, const BodyTraits *b)
{
    return 75 * minf(pair_margin(a, b), 0.02f);
}

// Of a spring and damper that rebound by `restitution`.
static float damping_ratio(float restitution)
{
    if (restitution <= 0)
        return 1;
    double decay = -logarithm(restitution);
    return (float)(decay / sqrt(PI * PI + decay * decay));
}

// The points that overlap share the pair's stiffness; before any does, all do.
static float points_sharing(const LocalManifoldArray *local_manifolds)
{
    uint32_t overlapping = 0, all = 0;
    array_each (const LocalManifold, contact_manifold, local_manifolds)
        for (uint32_t i = 0; i < contact_manifold->count; i++, all++)
            overlapping += contact_manifold->points[i].separation < 0;
    return (float)(overlapping ? overlapping : all);
}

static void set_compliance(Manifold *model, const BodySet *bodies, const Contact *contact,
                           const LocalManifoldArray *local_manifolds)
{
    const BodySettings *a = &bodies->settings.items[contact->a], *b = &bodies->settings.items[contact->b];
    float radius_a = body_shape(bodies, contact->a)->round_radius,
          radius_b = body_shape(bodies, contact->b)->round_radius;
    model->rolling_arm =
        (float)maxd(a->rolling_resistance, b->rolling_resistance) * (radius_b > 0 ? radius_b : radius_a);
    double sum = a->stiffness + b->stiffness;
    if (sum == 0)
        return;
    float stiffness = (float)(a->stiffness > 0 && b->stiffness > 0 ? a->stiffness * b->stiffness / sum : sum);
    const BodyTraits *of_a = body_traits_of(bodies, contact->a), *of_b = body_traits_of(bodies, contact->b);
    float critical = 2 * sqrtf(stiffness / (of_a->inverse_mass + of_b->inverse_mass)),
          points = points_sharing(local_manifolds);
    model->stiffness = stiffness / points;
    model->damping = critical * damping_ratio(pair_restitution(of_a, of_b)) / points;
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
        if (turn > 0.2f)
            continue;
        if (count > 1)
            nearest_anchor(manifold, old->anchors[0].offset, &squared);
        float unlikeness = 4 * turn * radius * radius + squared;
        match = unlikeness < best ? manifold : match;
        best = minf(unlikeness, best);
    }
    return match;
}

// Each force goes to the nearest new point, so the pair bears the same load however its points come and go.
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

// The solver takes a surface's velocity as steady through a tick. On a turntable it must be that of the tick's middle,
// along the chord, or what rides there spirals outwards. A concave one's patches are of the middle already.
static void follow_turntable(Manifold *manifold, const ContactUpdate *update, const Contact *contact)
{
    float spin = vec3_dot(update->bodies->motions.items[contact->a].angular_velocity, manifold->normal);
    manifold->offset =
        vec3_add_scaled(manifold->offset, vec3_cross(manifold->normal, manifold->offset), spin * update->duration / 2);
}

void build_manifolds(const ContactUpdate *update, const Contact *contact, const LocalManifoldArray *local_manifolds,
                     Vec3 offset, Manifold *built)
{
    const BodySet *bodies = update->bodies;
    const BodyTraits *a = body_traits_of(bodies, contact->a), *b = body_traits_of(bodies, contact->b);
    *built = (Manifold){.friction = pair_friction(a, b), .offset = offset, .push_speed = push_speed(a, b)};
    if (contact->flags & CONTACT_COMPLIANT)
        set_compliance(built, bodies, contact, local_manifolds);
    for (uint32_t i = 1; i < local_manifolds->count; i++)
        built[i] = *built;
    for (uint32_t i = 0; i < local_manifolds->count; i++) {
        const LocalManifold *manifold = &local_manifolds->items[i];
        built[i].normal = manifold->normal;
        built[i].count = manifold->count;
        if (a->flags & BODY_KINEMATIC && body_shape(bodies, contact->a)->category == CATEGORY_CONVEX)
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
