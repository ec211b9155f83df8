// Knots: the plain ball joints of a mechanism that is too densely tied to solve at once, such as a net. Each is a soft
// constraint on the gap C from b's anchor to a's, and is solved in turn like a contact:
//
//   Δλ = -mass_scale K⁻¹ (Ċ + bias_rate C) - impulse_scale λ,
//
// where λ is the impulse on a, and K the 3 by 3 matrix J M⁻¹ Jᵀ. mechanisms.c could solve them too, at thrice the cost.
#include "dynamics/solver/kernels/history.h"

typedef struct {
    ConstraintEnd a, b;
    AngularJacobian jacobians[3];
    WideSymmetric mass; // K⁻¹
    Wide3 gap, impulse, total_impulse;
    Wide3 anchors[2]; // in each body's axes
    Wide3 offset;     // from a's centre to b's, as the tick began
    uint32_t records[LANES];
} KnotBlock;

BlockSize PER_SET(knot_block_size)(void)
{
    return (BlockSize){sizeof(KnotBlock), 3 * LANES};
}

KERNEL WideSymmetric invert(WideSymmetric k)
{
    Wide scale = wide_inverse(k.xx + k.yy + k.zz);
    k = (WideSymmetric){k.xx * scale + KNOT_REGULARIZATION,
                        k.yy * scale + KNOT_REGULARIZATION,
                        k.zz * scale + KNOT_REGULARIZATION,
                        k.xy * scale,
                        k.yz * scale,
                        k.zx * scale};
    Wide xx = k.yy * k.zz - k.yz * k.yz, xy = k.yz * k.zx - k.xy * k.zz, zx = k.xy * k.yz - k.yy * k.zx;
    scale /= k.xx * xx + k.xy * xy + k.zx * zx;
    return (WideSymmetric){xx * scale, (k.zz * k.xx - k.zx * k.zx) * scale, (k.xx * k.yy - k.xy * k.xy) * scale,
                           xy * scale, (k.zx * k.xy - k.yz * k.xx) * scale, zx * scale};
}

static void linearize(const KernelData *data, KnotBlock *block)
{
    EndPose a = load_end(&data->rows, &block->a), b = load_end(&data->rows, &block->b);
    ConstraintMotion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    Wide3 arm_a = wide_quat_rotate(a.rotation, block->anchors[0]),
          arm_b = wide_quat_rotate(b.rotation, block->anchors[1]);
    block->gap = wide3_sub(wide3_sub(wide3_sub(arm_a, arm_b), block->offset), relative_velocity(&moved));
    AngularJacobian *rows = block->jacobians;
    unrolled_for (int i = 0; i < 3; i++)
        rows[i] = (AngularJacobian){wide_symmetric_apply(a.inverse_root_inertia, wide3_cross(arm_a, wide3_axis(i))),
                                    wide_symmetric_apply(b.inverse_root_inertia, wide3_cross(wide3_axis(i), arm_b))};
    Wide3 linear = wide3_add(block->a.inverse_mass, block->b.inverse_mass);
#define COUPLING(i, k) spin_coupling(&block->a, &block->b, rows[i], rows[k])
    block->mass = invert((WideSymmetric){linear.x + COUPLING(0, 0), linear.y + COUPLING(1, 1),
                                         linear.z + COUPLING(2, 2), COUPLING(0, 1), COUPLING(1, 2), COUPLING(2, 0)});
}

static void prepare_knots(const KernelData *data, uint32_t index, KnotBlock *block, float substep)
{
    address_constraints(data, index, &block->a, &block->b, block->records, sizeof(Joint));
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t source = constraint_in_lane(data, index, lane)->source;
        const Joint *joint = &data->joints->records.items[source];
        set_lane(
            &block->offset, lane,
            dvec3_sub(joint_base(data->joints, data->bodies, source), data->bodies->motions.items[joint->a].center));
        set_lane(&block->impulse, lane,
                 dvec3_scale((Dvec3){joint->rows[0].force, joint->rows[1].force, joint->rows[2].force}, substep));
    }
    block->anchors[0] = wide3_from(rows_load(JOINT_ROW(data, frame_a), block->records).at);
    block->anchors[1] = wide3_from(rows_load(JOINT_ROW(data, frame_b), block->records).at);
    block->total_impulse = (Wide3){0};
    linearize(data, block);
}

static void store_knots(const KernelData *data, uint32_t index, const KnotBlock *block, float inverse_substep)
{
    Wide3 mean = finite_or_zero3(wide3_scale(block->total_impulse, wide_splat(1 / data->duration))),
          last = finite_or_zero3(wide3_scale(block->impulse, wide_splat(inverse_substep)));
    for (uint32_t lane = 0; lane < data->blocks[index].count; lane++) {
        Joint *joint = &data->joints->records.items[constraint_in_lane(data, index, lane)->source];
        joint->force = (Vec3){mean.x[lane], mean.y[lane], mean.z[lane]};
        joint->rows[0].force = last.x[lane];
        joint->rows[1].force = last.y[lane];
        joint->rows[2].force = last.z[lane];
    }
}

KERNEL void apply(ConstraintMotion *motion, const KnotBlock *block, Wide3 impulse)
{
    apply_angular_impulse(motion, block->jacobians[0], impulse.x);
    apply_angular_impulse(motion, block->jacobians[1], impulse.y);
    apply_angular_impulse(motion, block->jacobians[2], impulse.z);
    apply_linear_impulse(motion, wide3_negate(impulse));
}

KERNEL Wide3 rate_of(const ConstraintMotion *motion, const KnotBlock *block)
{
    const AngularJacobian *rows = block->jacobians;
    return wide3_sub((Wide3){spin_rate(rows[0], &motion->a, &motion->b), spin_rate(rows[1], &motion->a, &motion->b),
                             spin_rate(rows[2], &motion->a, &motion->b)},
                     relative_velocity(motion));
}

KERNEL Wide3 biased_step(const KnotBlock *block, Wide3 rate, Softness softness)
{
    Wide closing = wide_min(wide_splat(softness.bias_rate), JOINT_CLOSING_SPEED / (wide3_length(block->gap) + FLT_MIN));
    Wide3 rigid = wide_symmetric_apply(block->mass, wide3_add_scaled(rate, block->gap, closing));
    return wide3_add_scaled(wide3_scale(rigid, wide_splat(-softness.mass_scale)), block->impulse,
                            wide_splat(-softness.impulse_scale));
}

void PER_SET(run_knots)(const KernelData *data, SolverPass pass, uint32_t index)
{
    KnotBlock *block = (KnotBlock *)(data->memory + data->blocks[index].memory);
    const SubstepTiming *timing = &data->classes[data->blocks[index].solve_class];
    if (pass == PASS_PREPARE) {
        prepare_knots(data, index, block, timing->substep);
        return;
    }
    if (pass == PASS_STORE) {
        store_knots(data, index, block, timing->inverse_substep);
        return;
    }
    if (pass == PASS_RELAX)
        linearize(data, block);
    ConstraintMotion motion = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    Wide3 step = block->impulse;
    if (pass != PASS_WARM_START) {
        Wide3 rate = rate_of(&motion, block);
        step = pass == PASS_BIASED ? biased_step(block, rate, timing->joints)
                                   : wide3_negate(wide_symmetric_apply(block->mass, rate));
        block->impulse = wide3_add(block->impulse, step);
    }
    apply(&motion, block, step);
    store_constraint_motion(data->rows.velocities, &motion);
    if (pass == PASS_RELAX)
        block->total_impulse = wide3_add(block->total_impulse, block->impulse);
}

void PER_SET(iterate_knots)(const KernelData *data, const Iteration *iteration, uint32_t index)
{
    KnotBlock *block = (KnotBlock *)(data->memory + data->blocks[index].memory);
    ImpulseHistory *histories = histories_of(data, index);
    Wide *impulses[] = {&block->impulse.x, &block->impulse.y, &block->impulse.z};
    if (iteration->pass != PASS_IMPACT) {
        if (iteration->pass == PASS_TAKE_BACK)
            block->total_impulse = wide3_add(block->total_impulse, block->impulse);
        unrolled_for (int i = 0; i < 3; i++)
            swap_aside(impulses[i], &histories[i], iteration->pass);
        return;
    }
    IterationLanes lanes = lanes_of(data, iteration, index);
    unrolled_for (int i = 0; i < 3; i++)
        extrapolate(impulses[i], &histories[i], &lanes);
    const ConstraintMotion before = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    ConstraintMotion motion = before;
    Wide3 rate = rate_of(&motion, block), step = wide3_negate(wide_symmetric_apply(block->mass, rate));
    *residuals_of(data, index) = wide3_dot(rate, rate);
    block->impulse = wide3_select(lanes.is_active, wide3_add(block->impulse, step), block->impulse);
    apply(&motion, block, step);
    motion.a = select_motion(lanes.is_active, motion.a, before.a);
    motion.b = select_motion(lanes.is_active, motion.b, before.b);
    store_constraint_motion(data->rows.velocities, &motion);
}
