// Fills a block of mechanisms from the joints' records and the solver's rows, and writes the results back. A record
// stores forces (λ / h) and not impulses, so that its warm start stays right when the island changes its substep h.
#pragma once

#include "dynamics/solver/kernels/mechanism_block.h"

KERNEL void address_mechanism(const KernelData *data, const MechanismBlock *block, const Mechanism *mechanism,
                              uint32_t lane)
{
    const MechanismSet *set = data->mechanism_set;
    block->header->first_share[lane] = mechanism->half_kicks ? 0.5f : 1;
    for (uint32_t i = 0; i < block->topology->body_count; i++)
        block->bodies[i].slots[lane] = (set->ends.items[mechanism->first_body + i] & ~IMMOVABLE) * ROW_FLOATS;
    for (uint32_t i = 0; i < block->topology->joint_count; i++) {
        uint32_t source = set->joints.items[mechanism->first_joint + i];
        Dvec3 center = data->bodies->motions.items[data->joints->records.items[source].a].center;
        Dvec3 base = joint_base(data->joints, data->bodies, source);
        MechanismJoint *joint = &block->joints[i];
        joint->records[lane] = source * (uint32_t)(sizeof(Joint) / sizeof(float));
        set_lane(&joint->offset, lane, dvec3_sub(base, center));
        if (block->topology_joints[i].layout.type == CAROM_JOINT_PULLEY) {
            const Dvec3 *pulleys = data->joints->settings.items[source].pulleys;
            set_lane(&joint->pulleys[0], lane, dvec3_sub(pulleys[0], center));
            set_lane(&joint->pulleys[1], lane, dvec3_sub(pulleys[1], base));
        }
    }
}

KERNEL void load_joint(const KernelData *data, const MechanismBlock *block, const TopologyJoint *joint)
{
    MechanismJoint *loaded = data_of(block, joint);
    WideRow a = rows_load(JOINT_ROW(data, frame_a), loaded->records),
            b = rows_load(JOINT_ROW(data, frame_b), loaded->records);
    loaded->anchors[0] = wide3_from(a.at);
    loaded->anchors[1] = wide3_from(b.at);
    loaded->frames[0] = wide_quat_from(a.at + 4);
    loaded->frames[1] = wide_quat_from(b.at + 4);
    loaded->size = a.at[3];
    WideRow state = rows_load(JOINT_ROW(data, force), loaded->records);
    loaded->angle = state.at[3];
    loaded->tension = state.at[7];
    WideRow extras = rows_load(JOINT_ROW(data, target), loaded->records);
    loaded->ratio = extras.at[4];
    loaded->torsion = extras.at[5];
    if (joint->layout.type == CAROM_JOINT_BALL)
        loaded->target = wide_quat_from(extras.at);
    loaded->has_changed = false;
    loaded->impulse = loaded->angular_impulse = (Wide3){0};
    for (uint32_t i = 0; i < joint->layout.row_count; i++) {
        WideRow given = rows_load(JOINT_ROW(data, rows) + i * sizeof(JointRow), loaded->records);
        MechanismRow *row = &block->rows[joint->first_row + i];
        row->low = given.at[0];
        row->high = given.at[1];
        row->speed = given.at[2];
        row->stiffness = given.at[3];
        row->damping = given.at[4];
        row->max_force = given.at[5];
        row->allowance = given.at[6] * data->duration;
        row->is_active = (WideMask){0};
        row->spent = row->softness = (Wide){0};
        block->impulses[joint->first_row + i] = given.at[7] * block->timing->substep;
    }
}

KERNEL void load_poses(const BodyRows *rows, const MechanismBlock *block)
{
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++) {
        WideRow placement = rows_load(rows->placements, body->slots);
        body->pose = (WidePose){wide_quat_from(placement.at), load_motion(rows->moves, body->slots).linear};
        body->inverse_mass = wide3_from(placement.at + 4);
        body->inverse_root = wide_symmetric_from(rows_load(rows->inverse_root_inertias, body->slots).at);
    }
}

static void measure_blur(const KernelData *data, const MechanismBlock *block)
{
    Wide fastest = {0}, inverse_mass = wide_splat(FLT_MAX);
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        const MechanismBody *body = &block->bodies[i];
        if (!block->topology_bodies[i].is_movable)
            continue;
        Wide3 turning = wide_symmetric_apply(body->inverse_root, load_motion(data->rows.velocities, body->slots).spin);
        fastest = wide_max(fastest, wide3_dot(turning, turning));
        inverse_mass = wide_min(inverse_mass,
                                wide_max(wide_max(body->inverse_mass.x, body->inverse_mass.y), body->inverse_mass.z));
    }
    Wide blur = SINGULAR_BLUR *
                wide_min(fastest * (block->timing->substep * block->timing->substep),
                         wide_splat(MAX_BLURRED_TURN * MAX_BLURRED_TURN)) *
                inverse_mass;
    joints_each (joint, block)
        for (uint32_t i = 0; i < joint->layout.row_count; i++) {
            Wide size = data_of(block, joint)->size;
            block->rows[joint->first_row + i].blur = row_is_linear(&joint->layout, i) ? blur : blur / (size * size);
        }
}

static void prepare_mechanisms(const KernelData *data, uint32_t index, const MechanismBlock *block)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        address_mechanism(data, block, mechanism_in_lane(data, index, lane), lane);
    block->header->factored_rows = 0;
    block->header->has_floors = false;
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        MechanismBody *body = &block->bodies[i];
        body->kick = (WideMotion){0};
        body->linear_response = body->spin_response = wide_splat(1);
        if (block->topology_bodies[i].is_gyroscopic) {
            WideRow principal = rows_load(data->rows.principals, body->slots);
            body->to_principal = wide_quat_from(principal.at);
            body->principal_inverse_root = wide3_from(principal.at + 4);
        }
    }
    joints_each (joint, block)
        load_joint(data, block, joint);
    load_poses(&data->rows, block);
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++) {
        WideSymmetric root = body->inverse_root; // the sum of its principal minors is within 3 times their greatest
        body->twisting_response = (root.xx * root.yy + root.yy * root.zz + root.zz * root.xx - root.xy * root.xy -
                                   root.yz * root.yz - root.zx * root.zx) /
                                  2;
    }
    if (block->topology->has_loops)
        measure_blur(data, block);
    PER_SET(linearize_joints)(block);
}

// Adds the rows' impulses to the tick's.
static void count_impulses(const MechanismBlock *block)
{
    joints_each (joint, block) {
        MechanismJoint *counted = data_of(block, joint);
        for (uint32_t i = 0; i < joint->layout.row_count; i++) {
            MechanismRow *row = &block->rows[joint->first_row + i];
            Wide3 *sum = row_is_linear(&joint->layout, i) && joint->layout.type != CAROM_JOINT_GEAR
                             ? &counted->impulse
                             : &counted->angular_impulse;
            *sum = wide3_add_scaled(*sum, row->direction, block->impulses[joint->first_row + i]);
            row->spent += block->impulses[joint->first_row + i];
        }
    }
}

static void store_mechanisms(const KernelData *data, uint32_t index, const MechanismBlock *block)
{
    joints_each (joint, block) {
        const MechanismJoint *stored = data_of(block, joint);
        Wide3 force = finite_or_zero3(wide3_scale(stored->impulse, wide_splat(1 / data->duration))),
              torque = finite_or_zero3(wide3_scale(stored->angular_impulse, wide_splat(1 / data->duration)));
        rows_store(JOINT_ROW(data, force), stored->records,
                   (WideRow){{force.x, force.y, force.z, finite_or_zero(stored->angle), torque.x, torque.y, torque.z,
                              finite_or_zero(stored->tension)}});
        Wide torsion = finite_or_zero(stored->torsion), forces[MAX_JOINT_ROWS];
        for (uint32_t i = 0; i < joint->layout.row_count; i++)
            forces[i] = finite_or_zero(block->impulses[joint->first_row + i] * block->timing->inverse_substep);
        for (uint32_t lane = 0; lane < data->blocks[index].count; lane++) {
            Joint *record = (Joint *)((float *)data->joints->records.items + stored->records[lane]);
            record->torsion = torsion[lane];
            for (uint32_t i = 0; i < joint->layout.row_count; i++)
                record->rows[i].force = forces[i][lane];
        }
    }
}
