// Spares a fast pair its search, where the speculative contacts are known to have been enough.
#include "dynamics/ccd/ccd.h"

// Twice the vector part of a rotation is its rotation vector, to the third order.
static Vec3 turn_of(const CcdPhase *ccd, uint32_t body)
{
    const BodyMotion *before = motion_before(ccd->island_set, ccd->graph.bodies, body);
    Quat turn = quat_multiply(ccd->graph.bodies->motions.items[body].rotation, quat_inverse(before->rotation));
    return vec3_scale((Vec3){turn.x, turn.y, turn.z}, turn.w < 0 ? -2 : 2);
}

// The solver tracks only a manifold's points. Between them, it may miss the tilt across the smaller of two leaves.
static float tilt_across_leaves(const BodySet *bodies, const Contact *contact)
{
    const carom_shape *a = body_shape(bodies, contact->a), *b = body_shape(bodies, contact->b);
    float angle = bodies->travels.items[contact->a].angular_moved / a->radius +
                  bodies->travels.items[contact->b].angular_moved / b->radius;
    return angle * minf(shape_leaf_radius(a), shape_leaf_radius(b));
}

// How far the deepest point sank in this tick.
static float sinking_of(const BodySet *bodies, const Contact *contact, const Manifold *manifold)
{
    const BodyTravel *a = &bodies->travels.items[contact->a], *b = &bodies->travels.items[contact->b];
    float deepest = 0;
    for (uint32_t i = 0; i < manifold->count; i++)
        deepest = maxf(deepest, -manifold->separations[i]);
    return minf(deepest,
                a->angular_moved + b->angular_moved - vec3_dot(manifold->normal, vec3_sub(b->moved, a->moved)));
}

// Several leaves can share a manifold, whose points then span them.
static float tilt_across_points(const Manifold *manifold, Vec3 turn)
{
    Vec3 slope = vec3_cross(manifold->normal, turn);
    float low = FLT_MAX, high = -FLT_MAX;
    for (uint32_t i = 0; i < manifold->count; i++) {
        low = minf(low, vec3_dot(slope, manifold->anchors[i].offset));
        high = maxf(high, vec3_dot(slope, manifold->anchors[i].offset));
    }
    return high - low;
}

// The narrow phase gave a manifold to every part and triangle on the pair's forecast way. This bounds how far the pair
// strayed from that way, on which it may have stopped short.
static float unforeseen_travel(const CcdPhase *ccd, const Contact *contact, const Vec3 turns[2])
{
    const BodySet *bodies = ccd->graph.bodies;
    const uint32_t ends[2] = {contact->a, contact->b};
    const BodyMotion *before[2] = {motion_before(ccd->island_set, bodies, ends[0]),
                                   motion_before(ccd->island_set, bodies, ends[1])};
    Vec3 moved = vec3_sub(bodies->travels.items[ends[1]].moved, bodies->travels.items[ends[0]].moved);
    Vec3 advance = vec3_scale(vec3_sub(before[1]->velocity, before[0]->velocity), ccd->tick.duration);
    float share = clampf(vec3_dot(moved, advance) / (vec3_length_squared(advance) + FLT_MIN), 0, 1);
    float strayed = vec3_length(vec3_add_scaled(moved, advance, -share));
    for (int side = 0; side < 2; side++)
        strayed += shape_rotation_bound(
            body_shape(bodies, ends[side]), before[side]->rotation,
            vec3_add_scaled(turns[side], before[side]->angular_velocity, -share * ccd->tick.duration));
    return strayed;
}

static bool concave_was_kept_apart(const CcdPhase *ccd, const Contact *contact, float depth)
{
    const BodySet *bodies = ccd->graph.bodies;
    if (contact->flags & (CONTACT_TRACKED | CONTACT_SENSES) || ccd->narrow_phase->shares.rationed)
        return false;
    const Vec3 turns[2] = {turn_of(ccd, contact->a), turn_of(ccd, contact->b)};
    manifolds_each (at, ccd->graph.contacts, contact) {
        const Manifold *manifold = &ccd->graph.contacts->manifolds.items[at];
        bool was_reduced = manifold->count == MAX_MANIFOLD_POINTS;
        if (sinking_of(bodies, contact, manifold) >= depth ||
            (was_reduced && tilt_across_points(manifold, vec3_sub(turns[1], turns[0])) >= depth))
            return false;
    }
    return unforeseen_travel(ccd, contact, turns) < depth;
}

bool was_kept_apart(const CcdPhase *ccd, const Contact *contact)
{
    const BodySet *bodies = ccd->graph.bodies;
    bool touches = contact->first_manifold != NONE;
    if (!touches && contact->motion_bound > motion_bound_used(contact, bodies->travels.items).past)
        return true;
    float depth = solver_depth(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b));
    if (touches && tilt_across_leaves(bodies, contact) >= depth)
        return false;
    if (contact->flags & CONTACT_CONCAVE)
        return concave_was_kept_apart(ccd, contact, depth);
    return touches &&
           sinking_of(bodies, contact, &ccd->graph.contacts->manifolds.items[contact->first_manifold]) < depth;
}
