// What the kernels have in common: the two bodies of a link in lanes, and the entry points of one instruction set.
#pragma once

#include "dynamics/solver/kernels.h"
#include "math/wide_rows.h"
#include "math/wide_vector.h"

size_t PER_SET(contact_block_size)(constraint_kind kind);
size_t PER_SET(joint_block_size)(constraint_kind kind);
void PER_SET(run_contacts)(const kernel_data *data, solver_pass pass, uint32_t block);
void PER_SET(run_joints)(const kernel_data *data, solver_pass pass, uint32_t block);
void PER_SET(accelerate)(const body_rows *rows, bool repeat_impulses, uint32_t begin, uint32_t end);
void PER_SET(advance)(const body_rows *rows, float substep, bool gyroscopic, uint32_t begin, uint32_t end);

uint64_t PER_SET(use_motion_bound)(contact *pairs, const body_travel *travels);

typedef struct {
    wide3 linear, spin;
} wide_motion;

KERNEL wide_motion load_motion(const motion_row *rows, const uint32_t *offsets)
{
    wide_row row = rows_load(rows, offsets);
    return (wide_motion){wide3_from(row.at), wide3_from(row.at + 3)};
}

KERNEL void store_motion(motion_row *rows, const uint32_t *offsets, wide_motion motion)
{
    rows_store(
        rows, offsets,
        (wide_row){{motion.linear.x, motion.linear.y, motion.linear.z, motion.spin.x, motion.spin.y, motion.spin.z}});
}

// One end of a block's links.
typedef struct {
    uint32_t read[LANES], write[LANES];
    wide3 inverse_mass;
    wide can_rotate;
} constraint_end;

// Spare lanes repeat the block's last link: they work out the same values and write them to the same places.
KERNEL const planned_constraint *constraint_in_lane(const kernel_data *data, uint32_t block, uint32_t lane)
{
    return &data->constraints[data->blocks[block].first + minu(lane, data->blocks[block].count - 1U)];
}

KERNEL void address_end(constraint_end *end, uint32_t lane, uint32_t slot, uint32_t sink)
{
    end->read[lane] = (slot & ~IMMOVABLE) * ROW_FLOATS;
    end->write[lane] = (slot & IMMOVABLE ? sink : slot) * ROW_FLOATS;
}

// Addresses both ends, and the records of `source_size` bytes that the links come from.
KERNEL void address_constraints(const kernel_data *data, uint32_t block, constraint_end *a, constraint_end *b,
                                uint32_t *sources, size_t source_size)
{
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const planned_constraint *constraint = constraint_in_lane(data, block, lane);
        address_end(a, lane, constraint->a, data->first_sink + block);
        address_end(b, lane, constraint->b, data->first_sink + block);
        sources[lane] = constraint->source * (uint32_t)(source_size / sizeof(float));
    }
}

typedef struct {
    wide_quat rotation;
    wide_symmetric response;
} end_pose;

// Also notes how the end answers to impulses.
KERNEL end_pose load_end(const body_rows *rows, constraint_end *end)
{
    wide_row placement = rows_load(rows->placements, end->read), response = rows_load(rows->responses, end->read);
    end->inverse_mass = wide3_from(placement.at + 4);
    end->can_rotate = response.at[6];
    return (end_pose){wide_quat_from(placement.at), wide_symmetric_from(response.at)};
}

// How a coordinate changes with each body's spin.
typedef struct {
    wide3 a, b;
} spin_terms;

KERNEL wide spin_rate(spin_terms terms, const wide_motion *a, const wide_motion *b)
{
    return wide3_dot(terms.a, a->spin) + wide3_dot(terms.b, b->spin);
}

// What an impulse on one coordinate does, by way of the spins, to the rate of another.
KERNEL wide spin_coupling(const constraint_end *a, const constraint_end *b, spin_terms one, spin_terms other)
{
    return a->can_rotate * wide3_dot(one.a, other.a) + b->can_rotate * wide3_dot(one.b, other.b);
}

// The same by way of the linear velocities.
KERNEL wide linear_coupling(const constraint_end *a, const constraint_end *b, wide3 one, wide3 other)
{
    return wide3_dot(wide3_multiply(wide3_add(a->inverse_mass, b->inverse_mass), one), other);
}

// The velocities of both ends while a block is solved.
typedef struct {
    const constraint_end *end_a, *end_b;
    wide_motion a, b;
} constraint_motion;

KERNEL constraint_motion load_constraint_motion(const motion_row *rows, const constraint_end *a,
                                                const constraint_end *b)
{
    return (constraint_motion){a, b, load_motion(rows, a->read), load_motion(rows, b->read)};
}

KERNEL void store_constraint_motion(motion_row *rows, const constraint_motion *motion)
{
    store_motion(rows, motion->end_a->write, motion->a);
    store_motion(rows, motion->end_b->write, motion->b);
}

KERNEL wide3 b_against_a(const constraint_motion *motion)
{
    return wide3_sub(motion->b.linear, motion->a.linear);
}

KERNEL void apply_angular_impulse(constraint_motion *motion, spin_terms terms, wide impulse)
{
    motion->a.spin = wide3_add_scaled(motion->a.spin, terms.a, impulse * motion->end_a->can_rotate);
    motion->b.spin = wide3_add_scaled(motion->b.spin, terms.b, impulse * motion->end_b->can_rotate);
}

KERNEL void apply_linear_impulse(constraint_motion *motion, wide3 on_b)
{
    motion->a.linear = wide3_sub(motion->a.linear, wide3_multiply(motion->end_a->inverse_mass, on_b));
    motion->b.linear = wide3_add(motion->b.linear, wide3_multiply(motion->end_b->inverse_mass, on_b));
}

// The impulse that a true spring and damper add over a substep to the `impulse` that they already give. The spring is
// explicit, so it loses no energy, until it nears the stiffness that the substep can follow; then it turns implicit.
KERNEL wide spring_step(wide stiffness, wide damping, wide mass, wide stretch, wide rate, wide impulse, float substep)
{
    wide spring = substep * stiffness, reach = substep * spring;
    wide drag = substep * damping + reach * reach * wide_inverse(reach + mass);
    return -(spring * stretch + drag * rate + impulse) * mass * wide_inverse(mass + drag);
}
