// What the kernels share: the two bodies of each constraint in lanes, and the entry points of one instruction set.
#pragma once

#include "dynamics/solver/kernels.h"
#include "dynamics/solver/tuning.h"
#include "math/wide_rows.h"
#include "math/wide_vector.h"

BlockSize PER_SET(contact_block_size)(ConstraintKind kind);
BlockSize PER_SET(mechanism_block_size)(const Topology *topology);
BlockSize PER_SET(knot_block_size)(void);
void PER_SET(run_knots)(const KernelData *data, SolverPass pass, uint32_t index);
void PER_SET(iterate_knots)(const KernelData *data, const Iteration *iteration, uint32_t index);
void PER_SET(run_contacts)(const KernelData *data, SolverPass pass, uint32_t block);
void PER_SET(run_mechanisms)(const KernelData *data, SolverPass pass, uint32_t index);
void PER_SET(iterate_contacts)(const KernelData *data, const Iteration *iteration, uint32_t block);
void PER_SET(iterate_mechanisms)(const KernelData *data, const Iteration *iteration, uint32_t index);
void PER_SET(integrate_velocities)(const BodyRows *rows, bool repeat_impulses, uint32_t begin, uint32_t end);
void PER_SET(integrate_positions)(const BodyRows *rows, float substep, bool gyroscopic, uint32_t begin, uint32_t end);

uint64_t PER_SET(use_motion_bound)(Contact *pairs, const BodyTravel *travels);
BoxKernel PER_SET(collide_boxes);

#define ALL_LANES ((WideMask){0} - 1)

typedef struct {
    Wide3 linear, spin;
} WideMotion;

KERNEL WideMotion load_motion(const MotionRow *rows, const uint32_t *offsets)
{
    WideRow row = rows_load(rows, offsets);
    return (WideMotion){wide3_from(row.at), wide3_from(row.at + 3)};
}

KERNEL void store_motion(MotionRow *rows, const uint32_t *offsets, WideMotion motion)
{
    rows_store(
        rows, offsets,
        (WideRow){{motion.linear.x, motion.linear.y, motion.linear.z, motion.spin.x, motion.spin.y, motion.spin.z}});
}

KERNEL Wide3 wide3_select(WideMask mask, Wide3 if_set, Wide3 otherwise)
{
    return (Wide3){wide_select(mask, if_set.x, otherwise.x), wide_select(mask, if_set.y, otherwise.y),
                   wide_select(mask, if_set.z, otherwise.z)};
}

#define JOINT_ROW(data, member) ((char *)(data)->joints->records.items + offsetof(Joint, member))

KERNEL void set_lane(Wide3 *wide, uint32_t lane, Dvec3 value)
{
    wide->x[lane] = (float)value.x;
    wide->y[lane] = (float)value.y;
    wide->z[lane] = (float)value.z;
}

// Absurd input can overflow a joint's impulses and leave its bodies' velocities finite. What is stored must be.
KERNEL Wide finite_or_zero(Wide value)
{
    return wide_if(wide_abs(value) <= FLT_MAX, value);
}

KERNEL Wide3 finite_or_zero3(Wide3 value)
{
    return (Wide3){finite_or_zero(value.x), finite_or_zero(value.y), finite_or_zero(value.z)};
}

KERNEL WideMotion select_motion(WideMask mask, WideMotion if_set, WideMotion otherwise)
{
    return (WideMotion){wide3_select(mask, if_set.linear, otherwise.linear),
                        wide3_select(mask, if_set.spin, otherwise.spin)};
}

// One side of a block's constraints. An immovable body is read from its own row, and written to the block's sink.
typedef struct {
    uint32_t read[LANES], write[LANES];
    Wide3 inverse_mass;
    Wide can_rotate;
} ConstraintEnd;

// Spare lanes repeat the block's last constraint: they work out the same values and write them to the same places.
KERNEL const PlannedConstraint *constraint_in_lane(const KernelData *data, uint32_t block, uint32_t lane)
{
    assert(data->blocks[block].count >= 1 && data->blocks[block].count <= LANES);
    return &data->constraints[data->blocks[block].first + minu(lane, data->blocks[block].count - 1U)];
}

KERNEL Wide *residuals_of(const KernelData *data, uint32_t block)
{
    return (Wide *)(data->residuals + (size_t)block * MAX_LANES);
}

KERNEL void address_end(ConstraintEnd *end, uint32_t lane, uint32_t slot, uint32_t sink)
{
    assert((slot & ~IMMOVABLE) < sink);
    end->read[lane] = (slot & ~IMMOVABLE) * ROW_FLOATS;
    end->write[lane] = (slot & IMMOVABLE ? sink : slot) * ROW_FLOATS;
}

// Addresses both ends, and the records of `source_size` bytes that the constraints come from.
KERNEL void address_constraints(const KernelData *data, uint32_t block, ConstraintEnd *a, ConstraintEnd *b,
                                uint32_t *sources, size_t source_size)
{
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const PlannedConstraint *constraint = constraint_in_lane(data, block, lane);
        address_end(a, lane, constraint->a, data->first_sink + block);
        address_end(b, lane, constraint->b, data->first_sink + block);
        sources[lane] = constraint->source * (uint32_t)(source_size / sizeof(float));
    }
}

typedef struct {
    WideQuat rotation;
    WideSymmetric inverse_root_inertia;
} EndPose;

// Also fills in the end's inverse mass.
KERNEL EndPose load_end(const BodyRows *rows, ConstraintEnd *end)
{
    WideRow placement = rows_load(rows->placements, end->read),
            inverse_root_inertia = rows_load(rows->inverse_root_inertias, end->read);
    end->inverse_mass = wide3_from(placement.at + 4);
    end->can_rotate = inverse_root_inertia.at[6];
    return (EndPose){wide_quat_from(placement.at), wide_symmetric_from(inverse_root_inertia.at)};
}

// The angular part of a constraint's Jacobian, for each body's spin: I^-½ j.
typedef struct {
    Wide3 a, b;
} AngularJacobian;

KERNEL Wide spin_rate(AngularJacobian jacobian, const WideMotion *a, const WideMotion *b)
{
    return wide3_dot(jacobian.a, a->spin) + wide3_dot(jacobian.b, b->spin);
}

// The angular part of an entry of J M⁻¹ Jᵀ: what a unit impulse on one row does to the rate of the other.
KERNEL Wide spin_coupling(const ConstraintEnd *a, const ConstraintEnd *b, AngularJacobian one, AngularJacobian other)
{
    return a->can_rotate * wide3_dot(one.a, other.a) + b->can_rotate * wide3_dot(one.b, other.b);
}

// The linear part of the same entry.
KERNEL Wide linear_coupling(const ConstraintEnd *a, const ConstraintEnd *b, Wide3 one, Wide3 other)
{
    return wide3_dot(wide3_multiply(wide3_add(a->inverse_mass, b->inverse_mass), one), other);
}

// The velocities of both ends while a block is solved.
typedef struct {
    const ConstraintEnd *end_a, *end_b;
    WideMotion a, b;
} ConstraintMotion;

KERNEL ConstraintMotion load_constraint_motion(const MotionRow *rows, const ConstraintEnd *a, const ConstraintEnd *b)
{
    return (ConstraintMotion){a, b, load_motion(rows, a->read), load_motion(rows, b->read)};
}

KERNEL void store_constraint_motion(MotionRow *rows, const ConstraintMotion *motion)
{
    store_motion(rows, motion->end_a->write, motion->a);
    store_motion(rows, motion->end_b->write, motion->b);
}

KERNEL Wide3 relative_velocity(const ConstraintMotion *motion)
{
    return wide3_sub(motion->b.linear, motion->a.linear);
}

KERNEL void apply_angular_impulse(ConstraintMotion *motion, AngularJacobian jacobian, Wide impulse)
{
    motion->a.spin = wide3_add_scaled(motion->a.spin, jacobian.a, impulse * motion->end_a->can_rotate);
    motion->b.spin = wide3_add_scaled(motion->b.spin, jacobian.b, impulse * motion->end_b->can_rotate);
}

KERNEL void apply_linear_impulse(ConstraintMotion *motion, Wide3 on_b)
{
    motion->a.linear = wide3_sub(motion->a.linear, wide3_multiply(motion->end_a->inverse_mass, on_b));
    motion->b.linear = wide3_add(motion->b.linear, wide3_multiply(motion->end_b->inverse_mass, on_b));
}

// A real spring of the stiffness k is explicit, and so loses no energy, while ω²h² = h²k/m is small for the mass m that
// it acts on. Any stiffness beyond that is taken implicitly, which is stable. This returns the damping, in kg, that
// does so: the spring's impulse is -h k x - damping Ċ, for the stretch x.
KERNEL Wide stabilizing_damping(Wide stiffness, Wide mass, float substep)
{
    return wide_positive(substep * substep * stiffness - MAX_EXPLICIT_SPRING * mass);
}
