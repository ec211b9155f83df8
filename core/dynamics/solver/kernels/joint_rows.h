// The coordinates of each kind of joint, for the bodies as they stand. They measure a against b.
#pragma once

#include "dynamics/solver/kernels/joint_block.h"

typedef struct {
    wide_symmetric response_a, response_b;
    wide3 arm_a, arm_b; // from each centre to its anchor
    wide3 gap;          // from b's anchor to a's
    wide_mat3 axes_a, axes_b;
    wide_quat relative; // a's frame in b's
} joint_geometry;

KERNEL joint_geometry measure_joint(const kernel_data *data, joint_block *block)
{
    end_pose a = load_end(&data->rows, &block->a), b = load_end(&data->rows, &block->b);
    constraint_motion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    wide3 arm_a = wide_quat_rotate(a.rotation, block->anchor_a), arm_b = wide_quat_rotate(b.rotation, block->anchor_b);
    wide3 gap = wide3_sub(wide3_sub(wide3_sub(arm_a, arm_b), block->offset), b_against_a(&moved));
    wide_quat frame_a = wide_quat_multiply(a.rotation, block->frame_a),
              frame_b = wide_quat_multiply(b.rotation, block->frame_b);
    return (joint_geometry){a.response,
                            b.response,
                            arm_a,
                            arm_b,
                            gap,
                            wide_quat_axes(frame_a),
                            wide_quat_axes(frame_b),
                            wide_quat_multiply(wide_quat_inverse(frame_b), frame_a)};
}

// The gap along a direction. `arm_b` is where b feels it.
KERNEL joint_row linear_row(const joint_geometry *geometry, wide3 direction, wide3 arm_b)
{
    return (joint_row){.direction = wide3_negate(direction),
                       .terms = {wide_symmetric_apply(geometry->response_a, wide3_cross(geometry->arm_a, direction)),
                                 wide_symmetric_apply(geometry->response_b, wide3_cross(direction, arm_b))},
                       .value = wide3_dot(geometry->gap, direction)};
}

KERNEL joint_row angular_row(const joint_geometry *geometry, wide3 axis, wide value)
{
    return (joint_row){.terms = {wide_symmetric_apply(geometry->response_a, axis),
                                 wide3_negate(wide_symmetric_apply(geometry->response_b, axis))},
                       .value = value};
}

KERNEL void hold_point(const joint_geometry *geometry, held_row *held)
{
    unrolled_for (int axis = 0; axis < 3; axis++)
        held[axis].row = linear_row(geometry, wide3_axis(axis), geometry->arm_b);
}

KERNEL void hold_rotation(const joint_geometry *geometry, held_row *held)
{
    wide3 error = wide3_scale(geometry->relative.vector, wide_flip(wide_splat(2), geometry->relative.w));
    held[0].row = angular_row(geometry, geometry->axes_b.x, error.x);
    held[1].row = angular_row(geometry, geometry->axes_b.y, error.y);
    held[2].row = angular_row(geometry, geometry->axes_b.z, error.z);
}

KERNEL joint_row right_angle_row(const joint_geometry *geometry, wide3 of_a, wide3 of_b)
{
    return angular_row(geometry, wide3_cross(of_a, of_b), wide3_dot(of_a, of_b));
}

// Takes the whole turn that lies nearest the angle before.
KERNEL joint_row twist_row(const joint_geometry *geometry, wide *angle)
{
    const float full_circle = 6.28318531f;
    wide within_turns = 2 * wide_arc_tangent(geometry->relative.vector.x, geometry->relative.w);
    *angle = within_turns + full_circle * wide_round((*angle - within_turns) * (1 / full_circle));
    wide alignment = wide_max(1 + wide3_dot(geometry->axes_a.x, geometry->axes_b.x), wide_splat(0.01f));
    return angular_row(geometry, wide3_scale(wide3_add(geometry->axes_a.x, geometry->axes_b.x), 1 / alignment), *angle);
}

KERNEL joint_row swing_row(const joint_geometry *geometry)
{
    wide3 axis = wide3_cross(geometry->axes_b.x, geometry->axes_a.x);
    wide angle = wide_arc_tangent(wide3_length(axis), wide3_dot(geometry->axes_a.x, geometry->axes_b.x));
    return angular_row(geometry, wide3_unit(axis), angle);
}

// Anchors that coincide part along y.
KERNEL joint_row distance_row(const joint_geometry *geometry, wide length)
{
    wide3 gap = {geometry->gap.x, geometry->gap.y + 1e-15f, geometry->gap.z};
    joint_row row = linear_row(geometry, wide3_unit(gap), geometry->arm_b);
    row.value -= length;
    return row;
}

KERNEL void slide_along_axis(const joint_geometry *geometry, held_row *held, free_row *travel)
{
    wide3 arm_b = wide3_add(geometry->arm_b, geometry->gap);
    held[0].row = linear_row(geometry, geometry->axes_b.y, arm_b);
    held[1].row = linear_row(geometry, geometry->axes_b.z, arm_b);
    hold_rotation(geometry, held + 2);
    travel->row = linear_row(geometry, geometry->axes_b.x, arm_b);
}

KERNEL void fill_rows(const joint_geometry *geometry, joint_block *block, constraint_kind kind)
{
    free_row *free = free_rows(block, kind);
    if (kind <= CONSTRAINT_HINGE)
        hold_point(geometry, block->held);
    if (kind == CONSTRAINT_FIXED)
        hold_rotation(geometry, block->held + 3);
    if (kind == CONSTRAINT_HINGE) {
        block->held[3].row = right_angle_row(geometry, geometry->axes_a.x, geometry->axes_b.y);
        block->held[4].row = right_angle_row(geometry, geometry->axes_a.x, geometry->axes_b.z);
    }
    if (kind == CONSTRAINT_HINGE || kind == CONSTRAINT_LIMITED_BALL)
        free[0].row = twist_row(geometry, &block->angle);
    if (kind == CONSTRAINT_LIMITED_BALL)
        free[1].row = swing_row(geometry);
    if (kind == CONSTRAINT_SLIDER)
        slide_along_axis(geometry, block->held, free);
    if (kind == CONSTRAINT_BAR || kind == CONSTRAINT_SPRING)
        *(kind == CONSTRAINT_BAR ? &block->held[0].row : &free->row) = distance_row(geometry, block->length);
}

KERNEL wide row_coupling(const joint_block *block, const joint_row *one, const joint_row *other)
{
    return linear_coupling(&block->a, &block->b, one->direction, other->direction) +
           spin_coupling(&block->a, &block->b, one->terms, other->terms);
}

// A row that the bodies' locks already hold is left with a coupling of mere rounding, which is under these.
typedef struct {
    wide linear, angular;
} least_coupling;

KERNEL least_coupling least_coupling_of(const joint_block *block, const joint_geometry *geometry)
{
    wide3 linear = wide3_add(block->a.inverse_mass, block->b.inverse_mass);
    wide_symmetric a = geometry->response_a, b = geometry->response_b;
    wide angular = block->a.can_rotate * (a.xx + a.yy + a.zz) + block->b.can_rotate * (b.xx + b.yy + b.zz);
    return (least_coupling){1e-8f * (linear.x + linear.y + linear.z), 1e-9f * angular * angular};
}

// Takes the first `count` held rows out of a row. What is left of one that they, or locks, already cover has no mass.
KERNEL void make_independent(const joint_block *block, joint_row *row, wide *overlaps, int count, least_coupling least)
{
    joint_row left = *row;
    wide whole = row_coupling(block, &left, &left);
    wide_mask moves = whole > wide_select(wide3_dot(left.direction, left.direction) > 0, least.linear, least.angular);
    unrolled_for (int i = 0; i < count; i++) {
        const joint_row *earlier = &block->held[i].row;
        wide overlap = overlaps[i] = row_coupling(block, &left, earlier) * earlier->mass;
        left.direction = wide3_add_scaled(left.direction, earlier->direction, -overlap);
        left.terms.a = wide3_add_scaled(left.terms.a, earlier->terms.a, -overlap);
        left.terms.b = wide3_add_scaled(left.terms.b, earlier->terms.b, -overlap);
        left.value -= overlap * earlier->value;
    }
    wide remaining = row_coupling(block, &left, &left);
    left.mass = wide_if(moves & (remaining > 1e-9f * whole), wide_inverse(remaining));
    *row = left;
}

KERNEL void linearize(const kernel_data *data, joint_block *block, constraint_kind kind)
{
    joint_geometry geometry = measure_joint(data, block);
    fill_rows(&geometry, block, kind);
    least_coupling least = least_coupling_of(block, &geometry);
    unrolled_for (int i = 0; i < held_count(kind); i++)
        make_independent(block, &block->held[i].row, block->held[i].overlaps, i, least);
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        free_row *free = &free_rows(block, kind)[i];
        make_independent(block, &free->row, free->overlaps, held_count(kind), least);
    }
}
