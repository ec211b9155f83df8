// A contact's normal holds for a whole tick, or longer. On a concave surface one that lagged would feed a swing, and
// let a load sink through the wall of a spinning drum. So it is taken from where the pair is heading, and the
// separations are worked back to now.
#include "collision/contacts/speculative.h"

static const float most_ticks = 32; // for which a slow pair's patches are taken to last

// For how many ticks the patches that are found now will serve.
static float ticks_to_last(const SpeculativePair *view, float reach)
{
    return clampf(floorf(view->margin / 2 / (reach + FLT_MIN)), 1, most_ticks);
}

static bool may_rock(const SpeculativePair *view)
{
    uint32_t first = view->pair->first_manifold;
    return view->shapes.b->category != CATEGORY_CONVEX && first != NONE &&
           view->update->contacts->manifolds.items[first].impulse > 0;
}

// What rocks or hangs turns as it goes, so both are taken along their whole paths. Links look a whole tick ahead, which
// damps a chain.
static float collide_ahead(const SpeculativePair *view, float reach, TestBudget *budget, CollideScratch *scratch)
{
    float safe = clampf(view->a->inner_radius + view->b->inner_radius, 0.1f * view->margin, view->margin);
    float wanted = view->shapes.a->category == CATEGORY_CONVEX ? ticks_to_last(view, reach) / 2 : 1;
    float time = minf(wanted, safe / (reach + FLT_MIN));
    Trajectory a, b;
    forecast_paths(view, &a, &b);
    SpeculativePair then = *view;
    then.shapes = trajectories_at(&a, &b, time);
    float separation = collide_shapes(&then.shapes, view->margin + reach, budget, scratch);
    array_each (LocalManifold, manifold, &scratch->local_manifolds)
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->separation -= time * opening(&then, manifold->normal, point->position);
    return separation - time * reach;
}

// How far b slides over a in a tick, as a sees it. Returns whether it presses on a.
static bool find_slide(const SpeculativePair *view, Vec3 *slide)
{
    bool presses = false;
    *slide = advance_seen_from_a(view);
    manifolds_each (at, view->update->contacts, view->pair) {
        const Manifold *manifold = &view->update->contacts->manifolds.items[at];
        if (manifold->impulse > 0)
            *slide = vec3_add_scaled(*slide, manifold->normal, -vec3_dot(*slide, manifold->normal));
        presses |= manifold->impulse > 0;
    }
    return presses;
}

static void rotate_manifolds(SpeculativePair *view, Vec3 rotation_vector, LocalManifoldArray *local_manifolds)
{
    Dquat precise = rotation_from_vector(widen(rotation_vector));
    Quat turn = narrow_rotation(precise);
    view->shapes.offset = dquat_rotate(precise, view->shapes.offset);
    // From the last chord to the next is twice that turn. What rides along it is not striking the wall.
    view->advance = quat_rotate(turn, quat_rotate(turn, view->advance));
    array_each (LocalManifold, manifold, local_manifolds) {
        manifold->normal = quat_rotate(turn, manifold->normal);
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->position = quat_rotate(turn, point->position);
    }
}

// Halfway to where the pair is next looked at, the tangent is parallel to the chord that b must follow.
static float collide_midway(SpeculativePair *view, Vec3 slide, float reach, float ahead, TestBudget *budget,
                            CollideScratch *scratch)
{
    float time = minf(ticks_to_last(view, reach), view->b->inner_radius / (vec3_length(slide) + FLT_MIN)) / 2;
    Vec3 shift = vec3_scale(slide, time);
    view->shapes.offset = dvec3_add(view->shapes.offset, widen(shift));
    float separation = collide_shapes(&view->shapes, view->margin + ahead, budget, scratch);
    array_each (LocalManifold, manifold, &scratch->local_manifolds)
        for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
            point->separation -= vec3_dot(shift, manifold->normal);
    if (vec3_length_squared(view->rotation_vector_a) > 0)
        rotate_manifolds(view, vec3_scale(view->rotation_vector_a, time), &scratch->local_manifolds);
    return separation - vec3_length(shift);
}

// Two meshes that press on each other may be links, unless one carries the other round.
static bool rides_on(const SpeculativePair *view, Vec3 *slide)
{
    if (view->shapes.a->category == CATEGORY_CONVEX)
        return false;
    float turning = view->update->bodies->travels.items[view->pair->a].angular_ahead;
    bool presses = find_slide(view, slide), whirls = turning > view->margin;
    if (view->shapes.b->category == CATEGORY_CONVEX)
        return presses || whirls;
    return presses && (whirls || (turning > 0 && view->a->flags & BODY_KINEMATIC));
}

float collide_speculative_concave(SpeculativePair *view, float reach, float ahead, TestBudget *budget,
                                  CollideScratch *scratch)
{
    Vec3 slide;
    if (rides_on(view, &slide))
        return collide_midway(view, slide, reach, ahead, budget, scratch);
    if (ahead == reach && may_rock(view))
        return collide_ahead(view, reach, budget, scratch);
    return collide_shapes(&view->shapes, view->margin + ahead, budget, scratch);
}
