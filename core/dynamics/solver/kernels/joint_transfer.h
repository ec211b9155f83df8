// Fills a block of joints from their records, and writes the results back.
#pragma once

#include "dynamics/solver/kernels/joint_rows.h"

KERNEL void load_offsets(const KernelData *data, uint32_t index, JointBlock *block)
{
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t source = constraint_in_lane(data, index, lane)->source;
        Dvec3 center = data->bodies->motions.items[data->joints->records.items[source].a].center;
        Vec3 offset = narrow(dvec3_sub(joint_base(data->joints, data->bodies, source), center));
        block->offset.x[lane] = offset.x;
        block->offset.y[lane] = offset.y;
        block->offset.z[lane] = offset.z;
    }
}

KERNEL void prepare_free_rows(const KernelData *data, JointBlock *block, ConstraintKind kind, float substep)
{
    WideRow limits = rows_load(JOINT_ROW(data, low), block->joints),
            forces = rows_load(JOINT_ROW(data, axes), block->joints);
    block->length = limits.at[5];
    block->stiffness = limits.at[6];
    block->damping = limits.at[7];
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        FreeRow *free = &free_rows(block, kind)[i];
        free->low = i == 0 ? limits.at[0] : wide_splat(-UNLIMITED);
        free->high = limits.at[i == 0 ? 1 : 4];
        free->speed = limits.at[2];
        free->max_impulse = limits.at[3] * substep;
        free->drive = forces.at[3 * i + 0] * substep;
        free->lower = forces.at[3 * i + 1] * substep;
        free->upper = forces.at[3 * i + 2] * substep;
    }
}

KERNEL void prepare_joints(const KernelData *data, uint32_t index, JointBlock *block, ConstraintKind kind,
                           float substep)
{
    address_constraints(data, index, &block->a, &block->b, block->joints, sizeof(Joint));
    load_offsets(data, index, block);
    WideRow a = rows_load(JOINT_ROW(data, frame_a), block->joints),
            b = rows_load(JOINT_ROW(data, frame_b), block->joints);
    block->anchor_a = wide3_from(a.at);
    block->size = wide_inverse(a.at[3]);
    block->anchor_b = wide3_from(b.at);
    block->frame_a = wide_quat_from(a.at + 4);
    block->frame_b = wide_quat_from(b.at + 4);
    block->total_impulse = (Wide3){0};
    WideRow forces = rows_load(JOINT_ROW(data, forces), block->joints);
    block->angle = forces.at[6];
    unrolled_for (int i = 0; i < locked_count(kind); i++)
        block->locked[i].impulse = forces.at[i] * substep;
    if (kind != CONSTRAINT_BALL && kind != CONSTRAINT_FIXED)
        prepare_free_rows(data, block, kind, substep);
    linearize(data, block, kind);
}

// Converts the impulses on the joint's original rows to impulses on the orthogonal rows.
KERNEL void spread_impulses(JointBlock *block, ConstraintKind kind, Wide *locked, Wide *free)
{
    unrolled_for (int i = 0; i < locked_count(kind); i++) {
        locked[i] = block->locked[i].impulse;
        unrolled_for (int earlier = 0; earlier < i; earlier++)
            locked[earlier] += block->locked[i].projections[earlier] * block->locked[i].impulse;
    }
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        const FreeRow *row = &free_rows(block, kind)[i];
        free[i] = row->drive + row->lower - row->upper;
        unrolled_for (int earlier = 0; earlier < locked_count(kind); earlier++)
            locked[earlier] += row->projections[earlier] * free[i];
    }
}

// The largest acceleration that the joint holds back: angular, or linear over the size of the smaller body.
KERNEL Wide joint_load(const KernelData *data, JointBlock *block, ConstraintKind kind, float inverse_substep)
{
    Wide locked[MAX_LOCKED], free[MAX_FREE], load = {0};
    Wide inverse_size = rows_load(JOINT_ROW(data, frame_a), block->joints).at[3];
    spread_impulses(block, kind, locked, free);
    unrolled_for (int i = 0; i < locked_count(kind); i++) {
        Wide acceleration = wide_abs(locked[i]) * wide_inverse(block->locked[i].row.mass);
        load = wide_max(load, is_linear(kind, i) ? acceleration * inverse_size : acceleration);
    }
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        const FreeRow *row = &free_rows(block, kind)[i];
        Wide acceleration = (row->lower + row->upper) * wide_inverse(row->row.mass);
        load = wide_max(load, kind == CONSTRAINT_SLIDER ? acceleration * inverse_size : acceleration);
    }
    return load * inverse_substep;
}

KERNEL void store_joints(const KernelData *data, uint32_t index, JointBlock *block, ConstraintKind kind,
                         float inverse_substep)
{
    WideRow locked = {.at[6] = block->angle}, free = {0};
    unrolled_for (int i = 0; i < locked_count(kind); i++)
        locked.at[i] = block->locked[i].impulse * inverse_substep;
    rows_store(JOINT_ROW(data, forces), block->joints, locked);
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        const FreeRow *row = &free_rows(block, kind)[i];
        free.at[3 * i + 0] = row->drive * inverse_substep;
        free.at[3 * i + 1] = row->lower * inverse_substep;
        free.at[3 * i + 2] = row->upper * inverse_substep;
    }
    if (free_count(kind))
        rows_store(JOINT_ROW(data, axes), block->joints, free);
    Wide loads = joint_load(data, block, kind, inverse_substep);
    for (uint32_t lane = 0; lane < data->blocks[index].count; lane++) {
        data->loads[data->blocks[index].first + lane] = loads[lane];
        data->joints->records.items[constraint_in_lane(data, index, lane)->source].impulse =
            (Vec3){block->total_impulse.x[lane], block->total_impulse.y[lane], block->total_impulse.z[lane]};
    }
}
