// The geometry of tracked contacts, which the solver collides again in each substep: see dynamics/solver/tracking.h.
#include "collision/contacts/speculative.h"
#include "dynamics/bodies/definition.h"

static bool turns_fast(const ContactUpdate *update, uint32_t body, Vec3 rotation_vector)
{
    const BodyTraits *traits = body_traits_of(update->bodies, body);
    return update->bodies->travels.items[body].angular_ahead > MAX_UNTRACKED_TURN * traits->radius ||
           (traits->flags & BODY_GYROSCOPIC && !body_is_jointed(update->bodies, body) &&
            vec3_length_squared(rotation_vector) > MAX_UNTRACKED_SPIN * MAX_UNTRACKED_SPIN);
}

static bool bears_load(const SpeculativePair *forecast)
{
    manifolds_each (at, forecast->update->contacts, forecast->pair)
        if (forecast->update->contacts->manifolds.items[at].impulse > 0)
            return true;
    return false;
}

bool outruns_manifolds(const SpeculativePair *forecast)
{
    const Contact *contact = forecast->pair;
    if (contact->first_manifold == NONE || !(turns_fast(forecast->update, contact->a, forecast->rotation_vector_a) ||
                                             turns_fast(forecast->update, contact->b, forecast->rotation_vector_b)))
        return false;
    return bears_load(forecast);
}

void hand_to_solver(const SpeculativePair *forecast, LocalManifoldArray *local_manifolds)
{
    forecast->pair->flags |= CONTACT_TRACKED;
    forecast->pair->motion_bound = 0;
    uint32_t places = forecast->pair->flags & CONTACT_CONCAVE ? local_manifolds->count + SPARE_MANIFOLDS : 1;
    // Its normal is one that no old manifold can match but by chance, and its point is out of reach.
    const LocalManifold vacant = {{0, -1, 0}, 1, .points = {{.separation = (float)MAX_POSITION}}};
    while (local_manifolds->count < places)
        array_push(local_manifolds, vacant);
}

SpeculativePair forecast_substep(const ContactUpdate *update, Contact *contact, const BodyMotion *a,
                                 const BodyMotion *b)
{
    const BodyTraits *of_a = body_traits_of(update->bodies, contact->a),
                     *of_b = body_traits_of(update->bodies, contact->b);
    return (SpeculativePair){update,
                             contact,
                             of_a,
                             of_b,
                             {body_shape(update->bodies, contact->a), body_shape(update->bodies, contact->b),
                              a->rotation, b->rotation, .offset = dvec3_sub(b->center, a->center)},
                             pair_margin(of_a, of_b),
                             pair_slop(of_a, of_b),
                             vec3_scale(vec3_sub(b->velocity, a->velocity), update->duration),
                             vec3_scale(a->angular_velocity, update->duration),
                             vec3_scale(b->angular_velocity, update->duration)};
}

// An impact comes as the substep begins, and keeps the angular momentum only if the two arms meet in one point then. A
// ball's arm must stay along the normal, so the other body's gives way. Any other arm that is moved makes its body's
// spin seem to close the gap, so the body that spins less gives way more.
static void meet_at_offset(SpeculativePair *forecast, Dvec3 offset, LocalManifoldArray *manifolds)
{
    Vec3 shift = narrow(dvec3_sub(forecast->shapes.offset, offset));
    float spin_a = vec3_length(forecast->rotation_vector_a), spin_b = vec3_length(forecast->rotation_vector_b);
    float share_of_b = forecast->shapes.b->symmetry == SYMMETRY_SPHERICAL ? 0
                       : forecast->shapes.a->symmetry == SYMMETRY_SPHERICAL
                           ? 1
                           : (spin_a + FLT_MIN) / (spin_a + spin_b + 2 * FLT_MIN);
    array_each (LocalManifold, manifold, manifolds)
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->position = vec3_add_scaled(point->position, shift, share_of_b);
    forecast->shapes.offset = offset;
}

// The manifolds are taken halfway through the substep, where a tangent is parallel to the chord that a body follows,
// unless the bodies could pass too far into each other by then. Their separations are extrapolated back.
float collide_for_substep(SpeculativePair *forecast, float reach, CollideScratch *scratch)
{
    float sliding =
        minf(reach, vec3_length(advance_seen_from_a(forecast)) +
                        vec3_distance(forecast->rotation_vector_a, forecast->rotation_vector_b) * forecast->b->radius);
    float time = minf(0.5f, maxf(forecast->b->inner_radius, forecast->margin) / 2 / (sliding + FLT_MIN));
    Trajectory a, b;
    forecast_paths(forecast, &a, &b);
    Dvec3 offset_now = forecast->shapes.offset;
    forecast->shapes = trajectories_at(&a, &b, time);
    float separation =
        collide_bodies(forecast_bodies(forecast), &forecast->shapes, forecast->margin + sliding, NULL, scratch);
    array_each (LocalManifold, manifold, &scratch->local_manifolds)
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++) {
            point->position = vec3_add_scaled(point->position, manifold->normal, maxf(point->separation, 0) / 2);
            point->separation -= time * separation_change(forecast, manifold->normal, point->position);
        }
    if (forecast->a->flags & forecast->b->flags & BODY_DYNAMIC && !bears_load(forecast))
        meet_at_offset(forecast, offset_now, &scratch->local_manifolds);
    return separation - time * reach;
}
