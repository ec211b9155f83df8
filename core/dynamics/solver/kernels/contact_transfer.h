// Filling a block of contacts from their manifolds, and writing the results back. Manifolds hold forces rather than
// impulses, so that they stay right when an island changes its substep.
#pragma once

#include "dynamics/solver/kernels/contact_block.h"

typedef struct {
    wide_symmetric response_a, response_b;
    wide3 offset; // from a's centre to b's
} contact_geometry;

KERNEL spin_terms terms_at(const contact_geometry *geometry, wide3 anchor, wide3 direction)
{
    return (spin_terms){
        wide_symmetric_apply(geometry->response_a, wide3_cross(direction, wide3_add(anchor, geometry->offset))),
        wide_symmetric_apply(geometry->response_b, wide3_cross(anchor, direction))};
}

KERNEL spin_terms terms_about(const contact_geometry *geometry, wide3 axis)
{
    return (spin_terms){wide3_negate(wide_symmetric_apply(geometry->response_a, axis)),
                        wide_symmetric_apply(geometry->response_b, axis)};
}

// Returns the centre of pressure. Before there is any pressure, the points that touch count alike.
KERNEL wide3 prepare_points(const kernel_data *data, contact_block *block, const contact_geometry *geometry, int count,
                            float substep)
{
    wide_row state = rows_load(MANIFOLD_ROW(data, separations), block->manifolds);
    wide_row rows[2] = {rows_load(MANIFOLD_ROW(data, anchors), block->manifolds)};
    if (count > 2)
        rows[1] = rows_load(MANIFOLD_ROW(data, anchors[2]), block->manifolds);
    wide linear = linear_coupling(&block->a, &block->b, block->normal, block->normal), total_weight = {0};
    wide3 anchors[MAX_MANIFOLD_POINTS], center = {0};
    unrolled_for (int i = 0; i < count; i++) {
        wide_contact_point *point = &block->points[i];
        const wide *anchor = rows[i / 2].at + (ptrdiff_t)i % 2 * 4;
        anchors[i] = wide3_from(anchor);
        point->terms = terms_at(geometry, anchors[i], block->normal);
        point->mass =
            anchor[3] * wide_inverse(linear + spin_coupling(&block->a, &block->b, point->terms, point->terms));
        point->first_separation = point->separation = state.at[i];
        point->impulse = state.at[4 + i] * substep;
        wide weight = point->impulse + point->mass * wide_select(point->separation < 2e-4f * block->push_speed,
                                                                 wide_splat(1e-4f), wide_splat(1e-6f));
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

KERNEL void prepare_friction(contact_block *block, const contact_geometry *geometry, wide3 center, wide3 impulse)
{
    contact_friction *friction = &block->friction;
    const constraint_end *a = &block->a, *b = &block->b;
    wide3 first = friction->tangent = wide3_perpendicular(block->normal), second = wide3_cross(block->normal, first);
    spin_terms one = friction->terms[0] = terms_at(geometry, center, first);
    spin_terms two = friction->terms[1] = terms_at(geometry, center, second);
    wide k_11 = linear_coupling(a, b, first, first) + spin_coupling(a, b, one, one);
    wide k_12 = linear_coupling(a, b, first, second) + spin_coupling(a, b, one, two);
    wide k_22 = linear_coupling(a, b, second, second) + spin_coupling(a, b, two, two);
    // Scaled by a bound on the larger eigenvalue, and nudged so that a locked direction is not singular.
    wide scale = friction->sliding_mass = wide_inverse(wide_max(k_11, k_22) + wide_abs(k_12));
    k_11 = k_11 * scale + 1e-3f;
    k_12 = k_12 * scale;
    k_22 = k_22 * scale + 1e-3f;
    wide inverse = scale / (k_11 * k_22 - k_12 * k_12);
    friction->mass_11 = k_22 * inverse;
    friction->mass_12 = -k_12 * inverse;
    friction->mass_22 = k_11 * inverse;
    friction->impulses[0] = wide3_dot(impulse, first);
    friction->impulses[1] = wide3_dot(impulse, second);
}

// At least the largest eigenvalue (Gershgorin), and equal to it for a sphere.
KERNEL wide largest_response(wide_symmetric m)
{
    wide xy = wide_abs(m.xy), yz = wide_abs(m.yz), zx = wide_abs(m.zx);
    return wide_max(wide_max(m.xx + xy + zx, m.yy + xy + yz), m.zz + yz + zx);
}

KERNEL void prepare_compliant(const kernel_data *data, contact_block *block, const contact_geometry *geometry,
                              wide3 rolling_impulse)
{
    contact_extras *extras = extras_of(block, CONSTRAINT_COMPLIANT);
    wide_row material = rows_load(MANIFOLD_ROW(data, rolling_arm), block->manifolds);
    wide of_a = largest_response(geometry->response_a), of_b = largest_response(geometry->response_b);
    wide mass = wide_inverse(block->a.can_rotate * of_a * of_a + block->b.can_rotate * of_b * of_b);
    extras->rolling =
        (contact_rolling){geometry->response_a, geometry->response_b, material.at[0], mass, rolling_impulse};
    extras->stiffness = material.at[1];
    extras->damping = material.at[2];
}

KERNEL void prepare_contacts(const kernel_data *data, uint32_t index, contact_block *block, constraint_kind kind,
                             float substep)
{
    address_constraints(data, index, &block->a, &block->b, block->manifolds, sizeof(manifold));
    wide_row frame = rows_load(MANIFOLD_ROW(data, normal), block->manifolds);
    contact_geometry geometry = {load_end(&data->rows, &block->a).response, load_end(&data->rows, &block->b).response,
                                 wide3_from(frame.at + 4)};
    block->normal = wide3_from(frame.at);
    block->friction.coefficient = frame.at[3];
    block->push_speed = frame.at[7];
    block->total_impulse = (wide){0};
    wide3 center = prepare_points(data, block, &geometry, points_of(kind), substep);

    wide_row forces = rows_load(MANIFOLD_ROW(data, friction_force), block->manifolds);
    prepare_friction(block, &geometry, center, wide3_scale(wide3_from(forces.at), wide_splat(substep)));
    if (kind != CONSTRAINT_ONE_POINT) {
        spin_terms terms = terms_about(&geometry, block->normal);
        extras_of(block, kind)->twist = (contact_twist){
            terms, wide_inverse(spin_coupling(&block->a, &block->b, terms, terms)), forces.at[3] * substep};
    }
    if (kind == CONSTRAINT_COMPLIANT)
        prepare_compliant(data, block, &geometry, wide3_scale(wide3_from(forces.at + 4), wide_splat(substep)));
}

KERNEL wide3 friction_impulse(const contact_block *block, wide first, wide second)
{
    wide3 tangent = block->friction.tangent;
    return wide3_add_scaled(wide3_scale(tangent, first), wide3_cross(block->normal, tangent), second);
}

KERNEL void store_contacts(const kernel_data *data, contact_block *block, constraint_kind kind, float inverse_substep)
{
    wide_row state = {0};
    wide per_second = wide_splat(inverse_substep);
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        state.at[i] = block->points[i].separation;
        state.at[4 + i] = block->points[i].impulse * inverse_substep;
    }
    rows_store(MANIFOLD_ROW(data, separations), block->manifolds, state);

    const contact_extras *extras = extras_of(block, kind);
    wide3 friction =
        wide3_scale(friction_impulse(block, block->friction.impulses[0], block->friction.impulses[1]), per_second);
    wide twist = kind != CONSTRAINT_ONE_POINT ? extras->twist.impulse * inverse_substep : (wide){0};
    wide3 rolling = kind == CONSTRAINT_COMPLIANT ? wide3_scale(extras->rolling.impulse, per_second) : (wide3){0};
    rows_store(
        MANIFOLD_ROW(data, friction_force), block->manifolds,
        (wide_row){{friction.x, friction.y, friction.z, twist, rolling.x, rolling.y, rolling.z, block->total_impulse}});
}
