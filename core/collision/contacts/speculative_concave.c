// Contacts on curved, concave surfaces.
//
// A manifold's normal is constant until the next update, a tick or more away. On a concave surface, the normal at the
// start of that time would add energy to a ball that swings in a bowl, and let a load sink through the wall of a
// spinning drum. So the manifold is taken at a later position, and its separations are extrapolated back to now.
#include "collision/contacts/speculative.h"

// For how many ticks the manifolds that are found now will serve.
static float ticks_to_last(const SpeculativePair *forecast, float reach)
{
    return clampf(floorf(forecast->margin / 2 / (reach + FLT_MIN)), 1, MAX_MANIFOLD_LIFE);
}

// Collides the shapes, with room for the motion of the coming tick if `foresees`. That motion is taken as a straight
// line in a's frame, from which a's rotation θ bends it by about θ² times the distance from a's centre.
static float collide_moving(const SpeculativePair *forecast, ShapePair shapes, bool foresees, TestBudget *budget,
                            CollideScratch *scratch)
{
    if (!foresees)
        return collide_bodies(forecast_bodies(forecast), &shapes, forecast->margin, budget, scratch);
    Vec3 of_a = shapes.a->symmetry == SYMMETRY_SPHERICAL ? (Vec3){0} : forecast->rotation_vector_a;
    Vec3 offset = narrow(shapes.offset);
    shapes.advance = vec3_sub(forecast->advance, vec3_cross(of_a, offset));
    shapes.rotation_vector = vec3_sub(forecast->rotation_vector_b, of_a);
    float bend = minf(vec3_length_squared(of_a), 2) * vec3_length(offset);
    return collide_bodies(forecast_bodies(forecast), &shapes, forecast->margin + bend, budget, scratch);
}

static bool may_rock(const SpeculativePair *forecast)
{
    uint32_t first = forecast->pair->first_manifold;
    return forecast->shapes.b->category != CATEGORY_CONVEX && first != NONE &&
           forecast->update->contacts->manifolds.items[first].impulse > 0;
}

// For a mesh or compound that rocks or hangs, and so turns as it goes: both bodies are moved along their forecast
// paths. Two concave bodies, such as the links of a chain, look a whole tick ahead, which damps them.
static float collide_ahead(const SpeculativePair *forecast, float reach, TestBudget *budget, CollideScratch *scratch)
{
    float max_lookahead = clampf(forecast->a->inner_radius + forecast->b->inner_radius,
                                 MIN_LOOKAHEAD_MARGINS * forecast->margin, forecast->margin);
    float wanted = forecast->shapes.a->category == CATEGORY_CONVEX ? ticks_to_last(forecast, reach) / 2 : 1;
    float time = minf(wanted, max_lookahead / (reach + FLT_MIN));
    Trajectory a, b;
    forecast_paths(forecast, &a, &b);
    SpeculativePair then = *forecast;
    then.shapes = trajectories_at(&a, &b, time);
    float separation = collide_moving(forecast, then.shapes, true, budget, scratch);
    array_each (LocalManifold, manifold, &scratch->local_manifolds)
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->separation -= time * separation_change(&then, manifold->normal, point->position);
    return separation - time * reach;
}

// How far b slides over a in a tick, as a sees it. Returns whether it presses on a.
static bool find_slide(const SpeculativePair *forecast, Vec3 *slide)
{
    bool presses = false;
    *slide = advance_seen_from_a(forecast);
    manifolds_each (at, forecast->update->contacts, forecast->pair) {
        const Manifold *manifold = &forecast->update->contacts->manifolds.items[at];
        if (manifold->impulse > 0)
            *slide = vec3_add_scaled(*slide, manifold->normal, -vec3_dot(*slide, manifold->normal));
        presses |= manifold->impulse > 0;
    }
    return presses;
}

static void rotate_manifolds(SpeculativePair *forecast, Vec3 rotation_vector, LocalManifoldArray *local_manifolds)
{
    Dquat precise = rotation_from_vector(widen(rotation_vector));
    Quat turn = narrow_rotation(precise);
    forecast->shapes.offset = dquat_rotate(precise, forecast->shapes.offset);
    // The next chord is turned from the last by twice that angle. Without this, a riding body would seem to hit the
    // wall.
    forecast->advance = quat_rotate(turn, quat_rotate(turn, forecast->advance));
    array_each (LocalManifold, manifold, local_manifolds) {
        manifold->normal = quat_rotate(turn, manifold->normal);
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->position = quat_rotate(turn, point->position);
    }
}

// Takes the manifolds halfway to the next update, where the tangent of the surface is parallel to the chord that b must
// follow.
static float collide_midway(SpeculativePair *forecast, Vec3 slide, float reach, float ahead, TestBudget *budget,
                            CollideScratch *scratch)
{
    float time = minf(ticks_to_last(forecast, reach), forecast->b->inner_radius / (vec3_length(slide) + FLT_MIN)) / 2;
    Vec3 shift = vec3_scale(slide, time);
    forecast->shapes.offset = dvec3_add(forecast->shapes.offset, widen(shift));
    float separation = collide_moving(forecast, forecast->shapes, ahead > 0, budget, scratch);
    array_each (LocalManifold, manifold, &scratch->local_manifolds)
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->separation -= vec3_dot(shift, manifold->normal);
    if (vec3_length_squared(forecast->rotation_vector_a) > 0)
        rotate_manifolds(forecast, vec3_scale(forecast->rotation_vector_a, time), &scratch->local_manifolds);
    return separation - vec3_length(shift);
}

// Whether b slides on a concave a, or is carried round by it. Two meshes that only press on each other may be the links
// of a chain, which collide_ahead suits better.
static bool rides_on(const SpeculativePair *forecast, Vec3 *slide)
{
    if (forecast->shapes.a->category == CATEGORY_CONVEX)
        return false;
    float turning = forecast->update->bodies->travels.items[forecast->pair->a].angular_ahead;
    bool presses = find_slide(forecast, slide), whirls = turning > forecast->margin;
    if (forecast->shapes.b->category == CATEGORY_CONVEX)
        return presses || whirls;
    return presses && (whirls || (turning > 0 && forecast->a->flags & BODY_KINEMATIC));
}

static float collide_as_it_moves(SpeculativePair *forecast, float reach, float ahead, TestBudget *budget,
                                 CollideScratch *scratch)
{
    Vec3 slide;
    if (rides_on(forecast, &slide))
        return collide_midway(forecast, slide, reach, ahead, budget, scratch);
    if (ahead == reach && may_rock(forecast))
        return collide_ahead(forecast, reach, budget, scratch);
    return collide_moving(forecast, forecast->shapes, ahead > 0, budget, scratch);
}

float collide_speculative_concave(SpeculativePair *forecast, float reach, float ahead, TestBudget *budget,
                                  CollideScratch *scratch)
{
    manifolds_each (at, forecast->update->contacts, forecast->pair) {
        const Manifold *old = &forecast->update->contacts->manifolds.items[at];
        if (scratch->known_count < MAX_KNOWN_CONTACTS && old->impulse > 0)
            scratch->known[scratch->known_count++] = (KnownContact){old->anchors[0].offset, old->normal};
    }
    float separation = collide_as_it_moves(forecast, reach, ahead, budget, scratch);
    scratch->known_count = 0;
    return separation;
}
