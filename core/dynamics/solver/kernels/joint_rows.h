// Each kind of joint's rows: their values and Jacobians, for the bodies as they stand. They measure a against b.
#pragma once

#include "dynamics/solver/kernels/joint_block.h"
#include "dynamics/solver/tuning.h"

typedef struct {
    WideSymmetric inverse_root_a, inverse_root_b;
    Wide3 arm_a, arm_b; // from each centre to its anchor
    Wide3 gap;          // from b's anchor to a's
    WideMat3 axes_a, axes_b;
    WideQuat relative; // a's frame in b's
} JointGeometry;

KERNEL JointGeometry measure_joint(const KernelData *data, JointBlock *block)
{
    EndPose a = load_end(&data->rows, &block->a), b = load_end(&data->rows, &block->b);
    ConstraintMotion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    Wide3 arm_a = wide_quat_rotate(a.rotation, block->anchor_a), arm_b = wide_quat_rotate(b.rotation, block->anchor_b);
    Wide3 gap = wide3_sub(wide3_sub(wide3_sub(arm_a, arm_b), block->offset), relative_velocity(&moved));
    WideQuat frame_a = wide_quat_multiply(a.rotation, block->frame_a),
             frame_b = wide_quat_multiply(b.rotation, block->frame_b);
    return (JointGeometry){a.inverse_root_inertia,
                           b.inverse_root_inertia,
                           arm_a,
                           arm_b,
                           gap,
                           wide_quat_axes(frame_a),
                           wide_quat_axes(frame_b),
                           wide_quat_multiply(wide_quat_inverse(frame_b), frame_a)};
}

// The gap along a direction. `arm_b` is where b feels it.
KERNEL JointRow linear_row(const JointGeometry *geometry, Wide3 direction, Wide3 arm_b)
{
    return (JointRow){
        .direction = wide3_negate(direction),
        .jacobian = {wide_symmetric_apply(geometry->inverse_root_a, wide3_cross(geometry->arm_a, direction)),
                     wide_symmetric_apply(geometry->inverse_root_b, wide3_cross(direction, arm_b))},
        .value = wide3_dot(geometry->gap, direction)};
}

KERNEL JointRow angular_row(const JointGeometry *geometry, Wide3 axis, Wide value)
{
    return (JointRow){.jacobian = {wide_symmetric_apply(geometry->inverse_root_a, axis),
                                   wide3_negate(wide_symmetric_apply(geometry->inverse_root_b, axis))},
                      .value = value};
}

KERNEL void lock_point(const JointGeometry *geometry, LockedRow *locked)
{
    unrolled_for (int axis = 0; axis < 3; axis++)
        locked[axis].row = linear_row(geometry, wide3_axis(axis), geometry->arm_b);
}

KERNEL void lock_rotation(const JointGeometry *geometry, LockedRow *locked)
{
    Wide3 error = wide3_scale(geometry->relative.vector, wide_flip(wide_splat(2), geometry->relative.w));
    locked[0].row = angular_row(geometry, geometry->axes_b.x, error.x);
    locked[1].row = angular_row(geometry, geometry->axes_b.y, error.y);
    locked[2].row = angular_row(geometry, geometry->axes_b.z, error.z);
}

KERNEL JointRow right_angle_row(const JointGeometry *geometry, Wide3 of_a, Wide3 of_b)
{
    return angular_row(geometry, wide3_cross(of_a, of_b), wide3_dot(of_a, of_b));
}

// The angle about the frames' x axes. Of the angles that differ by whole turns, it takes the one nearest the last.
KERNEL JointRow twist_row(const JointGeometry *geometry, Wide *angle)
{
    const float full_circle = 6.28318531f;
    Wide within_turns = 2 * wide_arc_tangent(geometry->relative.vector.x, geometry->relative.w);
    *angle = within_turns + full_circle * wide_round((*angle - within_turns) * (1 / full_circle));
    Wide alignment = wide_max(1 + wide3_dot(geometry->axes_a.x, geometry->axes_b.x), wide_splat(MIN_TWIST_ALIGNMENT));
    return angular_row(geometry, wide3_scale(wide3_add(geometry->axes_a.x, geometry->axes_b.x), 1 / alignment), *angle);
}

KERNEL JointRow swing_row(const JointGeometry *geometry)
{
    Wide3 axis = wide3_cross(geometry->axes_b.x, geometry->axes_a.x);
    Wide angle = wide_arc_tangent(wide3_length(axis), wide3_dot(geometry->axes_a.x, geometry->axes_b.x));
    return angular_row(geometry, wide3_unit(axis), angle);
}

// Anchors that coincide have no direction between them, so they are parted along y.
KERNEL JointRow distance_row(const JointGeometry *geometry, Wide length)
{
    Wide3 gap = {geometry->gap.x, geometry->gap.y + 1e-15f, geometry->gap.z};
    JointRow row = linear_row(geometry, wide3_unit(gap), geometry->arm_b);
    row.value -= length;
    return row;
}

KERNEL void slide_along_axis(const JointGeometry *geometry, LockedRow *locked, FreeRow *travel)
{
    Wide3 arm_b = wide3_add(geometry->arm_b, geometry->gap);
    locked[0].row = linear_row(geometry, geometry->axes_b.y, arm_b);
    locked[1].row = linear_row(geometry, geometry->axes_b.z, arm_b);
    lock_rotation(geometry, locked + 2);
    travel->row = linear_row(geometry, geometry->axes_b.x, arm_b);
}

KERNEL void fill_rows(const JointGeometry *geometry, JointBlock *block, ConstraintKind kind)
{
    FreeRow *free = free_rows(block, kind);
    if (kind == CONSTRAINT_BALL || kind == CONSTRAINT_LIMITED_BALL || kind == CONSTRAINT_FIXED ||
        kind == CONSTRAINT_HINGE)
        lock_point(geometry, block->locked);
    if (kind == CONSTRAINT_FIXED)
        lock_rotation(geometry, block->locked + 3);
    if (kind == CONSTRAINT_HINGE) {
        block->locked[3].row = right_angle_row(geometry, geometry->axes_a.x, geometry->axes_b.y);
        block->locked[4].row = right_angle_row(geometry, geometry->axes_a.x, geometry->axes_b.z);
    }
    if (kind == CONSTRAINT_HINGE || kind == CONSTRAINT_LIMITED_BALL)
        free[0].row = twist_row(geometry, &block->angle);
    if (kind == CONSTRAINT_LIMITED_BALL)
        free[1].row = swing_row(geometry);
    if (kind == CONSTRAINT_SLIDER)
        slide_along_axis(geometry, block->locked, free);
    if (kind == CONSTRAINT_BAR || kind == CONSTRAINT_SPRING)
        *(kind == CONSTRAINT_BAR ? &block->locked[0].row : &free->row) = distance_row(geometry, block->length);
}

KERNEL Wide row_coupling(const JointBlock *block, const JointRow *one, const JointRow *other)
{
    return linear_coupling(&block->a, &block->b, one->direction, other->direction) +
           spin_coupling(&block->a, &block->b, one->jacobian, other->jacobian);
}

// A diagonal entry of J M⁻¹ Jᵀ under these is only rounding error: the bodies' own locks already fix that row.
typedef struct {
    Wide linear, angular;
} LeastCoupling;

KERNEL LeastCoupling least_coupling_of(const JointBlock *block, const JointGeometry *geometry)
{
    Wide3 linear = wide3_add(block->a.inverse_mass, block->b.inverse_mass);
    WideSymmetric a = geometry->inverse_root_a, b = geometry->inverse_root_b;
    Wide angular = block->a.can_rotate * (a.xx + a.yy + a.zz) + block->b.can_rotate * (b.xx + b.yy + b.zz);
    return (LeastCoupling){LOCKED_LINEAR_EPSILON * (linear.x + linear.y + linear.z),
                           LOCKED_ANGULAR_EPSILON * angular * angular};
}

// Gram-Schmidt: subtracts from a row its projections on the first `count` locked rows. A row that they, or the bodies'
// locks, make redundant gets no mass.
KERNEL void make_independent(const JointBlock *block, JointRow *row, Wide *projections, int count, LeastCoupling least)
{
    JointRow left = *row;
    Wide whole = row_coupling(block, &left, &left);
    WideMask moves = whole > wide_select(wide3_dot(left.direction, left.direction) > 0, least.linear, least.angular);
    unrolled_for (int i = 0; i < count; i++) {
        const JointRow *earlier = &block->locked[i].row;
        Wide projection = projections[i] = row_coupling(block, &left, earlier) * earlier->mass;
        left.direction = wide3_add_scaled(left.direction, earlier->direction, -projection);
        left.jacobian.a = wide3_add_scaled(left.jacobian.a, earlier->jacobian.a, -projection);
        left.jacobian.b = wide3_add_scaled(left.jacobian.b, earlier->jacobian.b, -projection);
        left.value -= projection * earlier->value;
    }
    Wide remaining = row_coupling(block, &left, &left);
    left.mass = wide_if(moves & (remaining > REDUNDANT_ROW_EPSILON * whole), wide_inverse(remaining));
    *row = left;
}

KERNEL void linearize(const KernelData *data, JointBlock *block, ConstraintKind kind)
{
    JointGeometry geometry = measure_joint(data, block);
    fill_rows(&geometry, block, kind);
    LeastCoupling least = least_coupling_of(block, &geometry);
    unrolled_for (int i = 0; i < locked_count(kind); i++)
        make_independent(block, &block->locked[i].row, block->locked[i].projections, i, least);
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        FreeRow *free = &free_rows(block, kind)[i];
        make_independent(block, &free->row, free->projections, locked_count(kind), least);
    }
}
