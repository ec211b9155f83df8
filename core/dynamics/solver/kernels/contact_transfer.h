// Fills a block of contacts from their manifolds, and writes the results back. A manifold stores forces (λ / h) and not
// impulses, so that its warm start stays right when the island changes its substep h.
#pragma once

#include "dynamics/solver/kernels/contact_block.h"
#include "dynamics/solver/tuning.h"

typedef struct {
    WideSymmetric inverse_root_a, inverse_root_b;
    Wide3 offset; // from a's centre to b's
} ContactGeometry;

// The angular Jacobian of a point's relative velocity along d: I_a^-½ (d × r_a) and I_b^-½ (r_b × d). `anchor` is r_b.
KERNEL AngularJacobian jacobian_at(const ContactGeometry *geometry, Wide3 anchor, Wide3 direction)
{
    return (AngularJacobian){
        wide_symmetric_apply(geometry->inverse_root_a, wide3_cross(direction, wide3_add(anchor, geometry->offset))),
        wide_symmetric_apply(geometry->inverse_root_b, wide3_cross(anchor, direction))};
}

// The angular Jacobian of the relative angular velocity about an axis.
KERNEL AngularJacobian jacobian_about(const ContactGeometry *geometry, Wide3 axis)
{
    return (AngularJacobian){wide3_negate(wide_symmetric_apply(geometry->inverse_root_a, axis)),
                             wide_symmetric_apply(geometry->inverse_root_b, axis)};
}

// Sets each point's Jacobian, effective mass and warm-start impulse. Returns the centre of pressure, which is the mean
// of the points weighted by their impulses.
KERNEL Wide3 prepare_points(const KernelData *data, ContactBlock *block, const ContactGeometry *geometry, int count,
                            float substep)
{
    // `state` is the four separations and then the four forces. Each of `rows` is two ManifoldAnchors.
    WideRow state = rows_load(MANIFOLD_ROW(data, separations), block->manifolds);
    WideRow rows[2] = {rows_load(MANIFOLD_ROW(data, anchors), block->manifolds)};
    if (count > 2)
        rows[1] = rows_load(MANIFOLD_ROW(data, anchors[2]), block->manifolds);
    Wide linear = linear_coupling(&block->a, &block->b, block->normal, block->normal), total_weight = {0};
    Wide3 anchors[MAX_MANIFOLD_POINTS], center = {0};
    unrolled_for (int i = 0; i < count; i++) {
        WideContactPoint *point = &block->points[i];
        const Wide *anchor = rows[i / 2].at + (ptrdiff_t)i % 2 * 4;
        anchors[i] = wide3_from(anchor);
        point->jacobian = jacobian_at(geometry, anchors[i], block->normal);
        point->inverse_mass = linear + spin_coupling(&block->a, &block->b, point->jacobian, point->jacobian);
        point->mass = anchor[3] * wide_inverse(point->inverse_mass);
        point->first_separation = point->separation = state.at[i];
        point->impulse = state.at[4 + i] * substep;
        Wide weight = point->impulse + point->mass * wide_select(point->separation < TOUCH_TIME * block->push_speed,
                                                                 wide_splat(TOUCHING_POINT_WEIGHT),
                                                                 wide_splat(DISTANT_POINT_WEIGHT));
        center = wide3_add_scaled(center, anchors[i], weight);
        total_weight += weight;
    }
    if (count == 1)
        return anchors[0];
    center = wide3_scale(center, wide_inverse(total_weight));
    unrolled_for (int i = 0; i < count; i++)
        block->points[i].twist_arm = wide3_length(wide3_sub(anchors[i], center));
    return center;
}

// Sets up the two tangents at `center`. `impulse` is the last substep's friction impulse, in world axes.
KERNEL void prepare_friction(ContactBlock *block, const ContactGeometry *geometry, Wide3 center, Wide3 impulse)
{
    ContactFriction *friction = &block->friction;
    const ConstraintEnd *a = &block->a, *b = &block->b;
    Wide3 first = friction->tangent = wide3_perpendicular(block->normal), second = wide3_cross(block->normal, first);
    AngularJacobian one = friction->jacobian[0] = jacobian_at(geometry, center, first);
    AngularJacobian two = friction->jacobian[1] = jacobian_at(geometry, center, second);
    Wide k_11 = linear_coupling(a, b, first, first) + spin_coupling(a, b, one, one);
    Wide k_12 = linear_coupling(a, b, first, second) + spin_coupling(a, b, one, two);
    Wide k_22 = linear_coupling(a, b, second, second) + spin_coupling(a, b, two, two);
    // K is divided by Gershgorin's bound on its larger eigenvalue, regularised, and inverted.
    Wide scale = friction->sliding_mass = wide_inverse(wide_max(k_11, k_22) + wide_abs(k_12));
    k_11 = k_11 * scale + FRICTION_REGULARIZATION;
    k_12 = k_12 * scale;
    k_22 = k_22 * scale + FRICTION_REGULARIZATION;
    Wide inverse = scale / (k_11 * k_22 - k_12 * k_12);
    friction->mass_11 = k_22 * inverse;
    friction->mass_12 = -k_12 * inverse;
    friction->mass_22 = k_11 * inverse;
    friction->impulses[0] = wide3_dot(impulse, first);
    friction->impulses[1] = wide3_dot(impulse, second);
}

// At least the largest eigenvalue (Gershgorin), and equal to it for a sphere.
KERNEL Wide eigenvalue_bound(WideSymmetric m)
{
    Wide xy = wide_abs(m.xy), yz = wide_abs(m.yz), zx = wide_abs(m.zx);
    return wide_max(wide_max(m.xx + xy + zx, m.yy + xy + yz), m.zz + yz + zx);
}

KERNEL void prepare_compliant(const KernelData *data, ContactBlock *block, const ContactGeometry *geometry,
                              Wide3 rolling_impulse)
{
    ContactExtras *extras = extras_of(block, CONSTRAINT_COMPLIANT);
    WideRow material = rows_load(MANIFOLD_ROW(data, rolling_arm), block->manifolds);
    Wide of_a = eigenvalue_bound(geometry->inverse_root_a), of_b = eigenvalue_bound(geometry->inverse_root_b);
    Wide mass = wide_inverse(block->a.can_rotate * of_a * of_a + block->b.can_rotate * of_b * of_b);
    extras->rolling =
        (ContactRolling){geometry->inverse_root_a, geometry->inverse_root_b, material.at[0], mass, rolling_impulse};
    extras->stiffness = material.at[1];
    extras->damping = material.at[2];
    extras->surface_velocity = wide3_from(material.at + 5);
}

KERNEL void prepare_contacts(const KernelData *data, uint32_t index, ContactBlock *block, ConstraintKind kind,
                             const SubstepTiming *timing)
{
    float substep = timing->substep;
    address_constraints(data, index, &block->a, &block->b, block->manifolds, sizeof(Manifold));
    // A row is eight consecutive floats of a Manifold: here normal, friction, offset and push_speed.
    WideRow frame = rows_load(MANIFOLD_ROW(data, normal), block->manifolds);
    ContactGeometry geometry = {load_end(&data->rows, &block->a).inverse_root_inertia,
                                load_end(&data->rows, &block->b).inverse_root_inertia, wide3_from(frame.at + 4)};
    block->normal = wide3_from(frame.at);
    block->friction.coefficient = frame.at[3];
    block->push_speed = frame.at[7];
    block->total_impulse = (Wide){0};
    Wide3 center = prepare_points(data, block, &geometry, points_of(kind), substep);

    // friction_force, twist_torque and rolling_torque.
    WideRow forces = rows_load(MANIFOLD_ROW(data, friction_force), block->manifolds);
    prepare_friction(block, &geometry, center, wide3_scale(wide3_from(forces.at), wide_splat(substep)));
    if (kind != CONSTRAINT_ONE_POINT) {
        AngularJacobian jacobian = jacobian_about(&geometry, block->normal);
        extras_of(block, kind)->twist = (ContactTwist){
            jacobian, wide_inverse(spin_coupling(&block->a, &block->b, jacobian, jacobian)), forces.at[3] * substep};
    }
    if (kind >= CONSTRAINT_COMPLIANT)
        prepare_compliant(data, block, &geometry, wide3_scale(wide3_from(forces.at + 4), wide_splat(substep)));
}

KERNEL Wide3 friction_impulse(const ContactBlock *block, Wide first, Wide second)
{
    Wide3 tangent = block->friction.tangent;
    return wide3_add_scaled(wide3_scale(tangent, first), wide3_cross(block->normal, tangent), second);
}

KERNEL void store_contacts(const KernelData *data, ContactBlock *block, ConstraintKind kind, float inverse_substep)
{
    WideRow state = {0};
    Wide per_second = wide_splat(inverse_substep);
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        state.at[i] = block->points[i].separation;
        state.at[4 + i] = block->points[i].impulse * inverse_substep;
    }
    rows_store(MANIFOLD_ROW(data, separations), block->manifolds, state);

    const ContactExtras *extras = extras_of(block, kind);
    Wide3 friction =
        wide3_scale(friction_impulse(block, block->friction.impulses[0], block->friction.impulses[1]), per_second);
    Wide twist = kind != CONSTRAINT_ONE_POINT ? extras->twist.impulse * inverse_substep : (Wide){0};
    Wide3 rolling = kind >= CONSTRAINT_COMPLIANT ? wide3_scale(extras->rolling.impulse, per_second) : (Wide3){0};
    rows_store(
        MANIFOLD_ROW(data, friction_force), block->manifolds,
        (WideRow){{friction.x, friction.y, friction.z, twist, rolling.x, rolling.y, rolling.z, block->total_impulse}});
}
