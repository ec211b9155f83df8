// Keeps light links steady under a heavy load.
//
// Tension makes a body wag about its joints: a force f at the arm r gives it ω² = |r| |f| / I, and a torque τ
// about |τ| / I. In a light chain under a
// heavy load that is too fast for any substep. So inertia is added until ω²h² is at most MAX_WAGGING (after Tournier
// and others, 2015, and Andrews and others, 2017). It is a second body, tied to the first while the joints are solved,
// so forces still balance as they should. The two share the velocity
//
//   v = σ u + (1 - σ) reference,
//
// where σ is the body's share of their inertia, and u the velocity that it would have alone.
//
// Inertia that is new starts at rest, and what is dropped takes its energy along. So the floor never adds energy. For
// mass, "at rest" means against the body's joints, so that it makes no difference how fast the whole travels.
#pragma once

#include "dynamics/solver/kernels/mechanism_block.h"

KERNEL bool is_floored(const MechanismBlock *block, uint32_t body)
{
    return !block->topology->is_split && block->topology_bodies[body].is_movable;
}

KERNEL Wide3 blend(Wide3 one, Wide3 other, Wide share_of_one)
{
    return wide3_add_scaled(wide3_scale(one, share_of_one), other, 1 - share_of_one);
}

static void floor_velocities(const MechanismBlock *block)
{
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        MechanismBody *body = &block->bodies[i];
        body->velocity = body->unfloored;
        if (is_floored(block, i) && block->header->has_floors)
            body->velocity = (WideMotion){blend(body->unfloored.linear, body->reference.linear, body->linear_response),
                                          blend(body->unfloored.spin, body->reference.spin, body->spin_response)};
    }
}

KERNEL WideMask raise_to(Wide *load, Wide now, WideMask lanes, float leeway)
{
    WideMask rises = lanes & (now > *load * leeway);
    *load = wide_select(rises, now, *load);
    return rises;
}

// Raises each joint's tension to what its impulses show, if that is more by the factor `leeway`. They act over `share`
// of a substep. Returns the lanes in which one rose. Tensions never fall within a substep, or its rounds would swing
// between a floor that calms the links and the low tension of calm links.
static WideMask raise_tensions(const MechanismBlock *block, WideMask lanes, Wide share, float leeway)
{
    WideMask changed = {0};
    Wide per_second = block->timing->inverse_substep / share;
    joints_each (joint, block) {
        Wide linear = {0}, angular = {0};
        for (uint32_t i = 0; i < joint->layout.row_count && joint->layout.type != CAROM_JOINT_GEAR; i++) {
            Wide impulse = block->impulses[joint->first_row + i];
            if (row_is_linear(&joint->layout, i))
                linear += impulse * impulse;
            else if (joint->layout.rows[i].role != ROLE_DRIVE)
                angular += impulse * impulse;
        }
        changed |= raise_to(&data_of(block, joint)->tension, wide_root(linear) * per_second, lanes, leeway);
        changed |= raise_to(&data_of(block, joint)->torsion, wide_root(angular) * per_second, lanes, leeway);
    }
    return changed;
}

KERNEL WideMask adopt_response(Wide *response, Wide wagging)
{
    Wide before = *response;
    *response = MAX_WAGGING / wide_max(wagging, wide_splat(MAX_WAGGING));
    return *response != before;
}

// Sets each body's σ for the joints' tensions. Returns the lanes in which one changed.
static WideMask set_responses(const MechanismBlock *block)
{
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++)
        body->linear_wagging = body->spin_wagging = (Wide){0};
    joints_each (joint, block) {
        const MechanismJoint *data = data_of(block, joint);
        Wide tension = data->tension * (block->timing->substep * block->timing->substep);
        Wide torsion = data->torsion * (block->timing->substep * block->timing->substep);
        for (int side = 0; side < 2; side++) {
            MechanismBody *body = &block->bodies[joint->bodies[side]];
            body->spin_wagging += tension * data->levers[side] + torsion * body->twisting_response;
            // Both ends of a bar may swing, which doubles its effect.
            body->linear_wagging += 2 * tension * data->inverse_span;
        }
    }
    WideMask changes = {0}, floored = {0};
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        MechanismBody *body = &block->bodies[i];
        if (!is_floored(block, i))
            continue;
        Wide inverse_mass = wide_max(wide_max(body->inverse_mass.x, body->inverse_mass.y), body->inverse_mass.z);
        changes |= adopt_response(&body->linear_response, body->linear_wagging * inverse_mass);
        changes |= adopt_response(&body->spin_response, body->spin_wagging);
        floored |= body->linear_response * body->spin_response < 1;
    }
    block->header->has_floors = any(floored);
    if (any(changes))
        block->header->assembled_rows = 0;
    return changes;
}

// The share of its velocity that the added inertia keeps, if its momentum is kept as it grows.
KERNEL Wide kept_share(Wide first_response, Wide response)
{
    Wide before = (1 - first_response) * response, now = (1 - response) * first_response;
    return ADDED_INERTIA_RETENTION * wide_min(before * wide_inverse(now), wide_splat(1));
}

static void refer_added_inertia(const MechanismBlock *block)
{
    if (!block->header->has_floors)
        return;
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++)
        body->reference.linear = (Wide3){0};
    joints_each (joint, block) {
        if (joint->layout.type != CAROM_JOINT_DISTANCE)
            continue;
        const MechanismJoint *data = data_of(block, joint);
        MechanismBody *a = &block->bodies[joint->bodies[0]], *b = &block->bodies[joint->bodies[1]];
        Wide weight = data->tension * (block->timing->substep * block->timing->substep) * data->inverse_span;
        Wide3 sum = wide3_add(a->initial.linear, b->initial.linear);
        a->reference.linear = wide3_add_scaled(a->reference.linear, sum, weight);
        b->reference.linear = wide3_add_scaled(b->reference.linear, sum, weight);
    }
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++) {
        Wide3 of_joints = wide3_scale(body->reference.linear, wide_inverse(body->linear_wagging));
        body->reference.linear =
            blend(body->initial.linear, of_joints, kept_share(body->first_linear_response, body->linear_response));
        body->reference.spin =
            wide3_scale(body->initial.spin, kept_share(body->first_spin_response, body->spin_response));
    }
}

// Call it as a substep begins.
static void begin_flooring(const MechanismBlock *block)
{
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++) {
        body->first_linear_response = body->linear_response;
        body->first_spin_response = body->spin_response;
    }
}

// Call it when tensions have changed. Returns the lanes in which that changed an inertia.
static WideMask floor_inertias(const MechanismBlock *block)
{
    WideMask changes = set_responses(block);
    refer_added_inertia(block);
    return changes;
}
