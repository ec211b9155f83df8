// The joint solver. `kind` is a constant wherever these functions are inlined, so each kind gets code of its own.
#include "dynamics/solver/kernels/joint_transfer.h"

// The cap on the speed at which an error is undone, in m/s or rad/s. In a chain, one relax pass removes only most of
// that speed. Without the cap, a joint that an impact has opened would fling its bodies as it closed.
KERNEL Wide closing_speed(Wide error)
{
    return wide_min(JOINT_BASE_BIAS_SPEED + JOINT_BIAS_GAIN * wide_abs(error), wide_splat(JOINT_MAX_BIAS_SPEED));
}

// The part of an error that may act as a spring under load: 3% of the joint's size. It falls to zero when the joint is
// open by 30% of its size, where so great a tension would shake the bodies.
KERNEL Wide elastic_error(Wide error, Wide size)
{
    return JOINT_ELASTIC_STRAIN * size - JOINT_ELASTIC_FADE * wide_abs(error);
}

// Δλ of a soft constraint (see Softness), with its bias capped by closing_speed. The part of the bias that only bears
// the load is exempt from the cap. Otherwise a joint would creep apart under a great load.
KERNEL Wide soft_impulse(Wide error, Wide rate, Wide mass, Wide impulse, Wide size, const SubstepTiming *timing)
{
    Wide scaled_mass = mass * timing->joints.mass_scale, stiffness = scaled_mass * timing->joints.bias_rate;
    Wide compliant = impulse * timing->joints.impulse_scale;
    Wide borne = wide_positive(wide_min(wide_flip(-compliant, error), stiffness * elastic_error(error, size)));
    return -scaled_mass * rate - wide_within(stiffness * error, scaled_mass * closing_speed(error) + borne) - compliant;
}

size_t PER_SET(joint_block_size)(ConstraintKind kind)
{
    return sizeof(JointBlock) + (size_t)locked_count(kind) * sizeof(LockedRow) +
           (size_t)free_count(kind) * sizeof(FreeRow);
}

KERNEL Wide row_rate(const ConstraintMotion *motion, const JointRow *row)
{
    return wide3_dot(row->direction, relative_velocity(motion)) + spin_rate(row->jacobian, &motion->a, &motion->b);
}

// Applies an impulse along each orthogonal row.
KERNEL void apply_rows(ConstraintMotion *motion, JointBlock *block, ConstraintKind kind, const Wide *locked,
                       const Wide *free)
{
    Wide3 on_b = {0};
    unrolled_for (int i = 0; i < locked_count(kind) + free_count(kind); i++) {
        bool is_locked = i < locked_count(kind);
        const JointRow *row = is_locked ? &block->locked[i].row : &free_rows(block, kind)[i - locked_count(kind)].row;
        Wide impulse = is_locked ? locked[i] : free[i - locked_count(kind)];
        apply_angular_impulse(motion, row->jacobian, impulse);
        on_b = wide3_add_scaled(on_b, row->direction, impulse);
    }
    apply_linear_impulse(motion, on_b);
    block->total_impulse = wide3_sub(block->total_impulse, on_b);
}

// Δλ of a one-sided limit that is `clearance` away, where the clearance grows at `rate`. It is solved like a contact.
KERNEL Wide limit_impulse(Wide *impulse, Wide clearance, Wide rate, Wide mass, Wide size, SolverPass pass,
                          const SubstepTiming *timing)
{
    Wide step = -mass * (rate + wide_positive(clearance) * timing->inverse_substep);
    if (pass == PASS_BIASED)
        step = wide_select(clearance > 0, step, soft_impulse(clearance, rate, mass, *impulse, size, timing));
    step = wide_max(step, -*impulse);
    *impulse += step;
    return step;
}

KERNEL Wide drive_impulse(const JointBlock *block, FreeRow *free, Wide rate, ConstraintKind kind, SolverPass pass,
                          float substep)
{
    Wide before = free->drive;
    if (kind == CONSTRAINT_SPRING && pass == PASS_BIASED)
        free->drive +=
            spring_impulse(block->stiffness, block->damping, free->row.mass, free->row.value, rate, before, substep);
    if (kind == CONSTRAINT_HINGE || kind == CONSTRAINT_SLIDER)
        free->drive = wide_within(before + free->row.mass * (free->speed - rate), free->max_impulse);
    return free->drive - before;
}

KERNEL Wide free_row_impulse(const JointBlock *block, FreeRow *free, Wide rate, ConstraintKind kind, SolverPass pass,
                             const SubstepTiming *timing)
{
    Wide step = drive_impulse(block, free, rate, kind, pass, timing->substep);
    if (kind == CONSTRAINT_SPRING)
        return step;
    Wide mass = free->row.mass, inverse_mass = wide_inverse(mass),
         size = kind == CONSTRAINT_SLIDER ? block->size : wide_splat(1);
    step +=
        limit_impulse(&free->lower, free->row.value - free->low, rate + step * inverse_mass, mass, size, pass, timing);
    return step - limit_impulse(&free->upper, free->high - free->row.value, -(rate + step * inverse_mass), mass, size,
                                pass, timing);
}

// Adds changes of the orthogonal rows' impulses to those of the original rows: the inverse of spread_impulses.
KERNEL void gather_impulses(JointBlock *block, ConstraintKind kind, const Wide *locked, const Wide *free)
{
    Wide own[MAX_LOCKED];
    unrolled_for (int i = locked_count(kind) - 1; i >= 0; i--) {
        own[i] = locked[i];
        unrolled_for (int later = i + 1; later < locked_count(kind); later++)
            own[i] -= block->locked[later].projections[i] * own[later];
        unrolled_for (int other = 0; other < free_count(kind); other++)
            own[i] -= free_rows(block, kind)[other].projections[i] * free[other];
        block->locked[i].impulse += own[i];
    }
}

KERNEL void find_impulses(const ConstraintMotion *motion, JointBlock *block, ConstraintKind kind, SolverPass pass,
                          const SubstepTiming *timing, Wide *locked, Wide *free)
{
    // `locked` and `free` hold the impulses so far on entry, and their changes on return.
    unrolled_for (int i = 0; i < locked_count(kind); i++) {
        const JointRow *row = &block->locked[i].row;
        Wide rate = row_rate(motion, row);
        Wide size = is_linear(kind, i) ? block->size : wide_splat(1);
        locked[i] =
            pass == PASS_RELAX ? -row->mass * rate : soft_impulse(row->value, rate, row->mass, locked[i], size, timing);
    }
    unrolled_for (int i = 0; i < free_count(kind); i++) {
        FreeRow *row = &free_rows(block, kind)[i];
        Wide rate = row_rate(motion, &row->row);
        if (i > 0)
            rate += free[0] * row_coupling(block, &row->row, &row[-1].row);
        free[i] = free_row_impulse(block, row, rate, kind, pass, timing);
    }
}

KERNEL void solve_joints(const KernelData *data, JointBlock *block, ConstraintKind kind, SolverPass pass,
                         const SubstepTiming *timing)
{
    if (pass == PASS_RELAX)
        linearize(data, block, kind);
    ConstraintMotion motion = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    Wide locked[MAX_LOCKED], free[MAX_FREE];
    spread_impulses(block, kind, locked, free);
    if (pass != PASS_WARM_START) {
        find_impulses(&motion, block, kind, pass, timing, locked, free);
        gather_impulses(block, kind, locked, free);
    }
    apply_rows(&motion, block, kind, locked, free);
    store_constraint_motion(data->rows.velocities, &motion);
}

KERNEL void run_kind(const KernelData *data, SolverPass pass, uint32_t index, ConstraintKind kind)
{
    JointBlock *block = (JointBlock *)(data->memory + data->blocks[index].memory);
    const SubstepTiming timing = data->substep_classes[data->blocks[index].substep_class];
    if (pass == PASS_PREPARE)
        prepare_joints(data, index, block, kind, timing.substep);
    else if (pass == PASS_STORE)
        store_joints(data, index, block, kind, timing.inverse_substep);
    else
        solve_joints(data, block, kind, pass == PASS_SETTLE ? PASS_RELAX : pass, &timing);
}

void PER_SET(run_joints)(const KernelData *data, SolverPass pass, uint32_t block)
{
    ConstraintKind kind = data->blocks[block].kind;
    assert(is_joint_kind(kind));
    if (kind == CONSTRAINT_BALL)
        run_kind(data, pass, block, CONSTRAINT_BALL);
    else if (kind == CONSTRAINT_LIMITED_BALL)
        run_kind(data, pass, block, CONSTRAINT_LIMITED_BALL);
    else if (kind == CONSTRAINT_FIXED)
        run_kind(data, pass, block, CONSTRAINT_FIXED);
    else if (kind == CONSTRAINT_HINGE)
        run_kind(data, pass, block, CONSTRAINT_HINGE);
    else if (kind == CONSTRAINT_SLIDER)
        run_kind(data, pass, block, CONSTRAINT_SLIDER);
    else if (kind == CONSTRAINT_BAR)
        run_kind(data, pass, block, CONSTRAINT_BAR);
    else if (kind == CONSTRAINT_SPRING)
        run_kind(data, pass, block, CONSTRAINT_SPRING);
    else
        assert(!"every kind of joint has a branch");
}
