// Solving blocks of contacts. `kind` is a constant wherever these functions land, so each kind gets code of its own.
#include "dynamics/solver/kernels/contact_transfer.h"

size_t PER_SET(contact_block_size)(ConstraintKind kind)
{
    size_t extras = kind == CONSTRAINT_COMPLIANT   ? sizeof(ContactExtras)
                    : kind == CONSTRAINT_ONE_POINT ? 0
                                                   : sizeof(ContactTwist);
    return sizeof(ContactBlock) + (size_t)points_of(kind) * sizeof(WideContactPoint) + extras;
}

KERNEL void apply_rolling_impulse(ConstraintMotion *motion, const ContactRolling *rolling, Wide3 on_b)
{
    AngularJacobian jacobian =
        jacobian_about(&(ContactGeometry){.response_a = rolling->response_a, .response_b = rolling->response_b}, on_b);
    apply_angular_impulse(motion, jacobian, wide_splat(1));
}

KERNEL void apply_friction(ConstraintMotion *motion, const ContactBlock *block, Wide first, Wide second)
{
    apply_angular_impulse(motion, block->friction.jacobian[0], first);
    apply_angular_impulse(motion, block->friction.jacobian[1], second);
    apply_linear_impulse(motion, friction_impulse(block, first, second));
}

KERNEL void warm_start_contacts(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind)
{
    Wide total = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        apply_angular_impulse(motion, block->points[i].jacobian, block->points[i].impulse);
        total += block->points[i].impulse;
    }
    apply_linear_impulse(motion, wide3_scale(block->normal, total));
    apply_friction(motion, block, block->friction.impulses[0], block->friction.impulses[1]);
    const ContactExtras *extras = extras_of(block, kind);
    if (kind != CONSTRAINT_ONE_POINT)
        apply_angular_impulse(motion, extras->twist.jacobian, extras->twist.impulse);
    if (kind == CONSTRAINT_COMPLIANT)
        apply_rolling_impulse(motion, &extras->rolling, extras->rolling.impulse);
}

// A point that is still apart may close its gap and no more. One that overlaps is pushed out by a spring, at a speed
// that is limited; its force is not, so that it bears any load.
KERNEL Wide biased_impulse(const ContactBlock *block, const WideContactPoint *point, Wide rate,
                           const SubstepTiming *timing)
{
    Wide soft_mass = point->mass * timing->contacts.mass_scale;
    Wide spring =
        -soft_mass * (point->separation * timing->contacts.rate) - point->impulse * timing->contacts.impulse_scale;
    return wide_select(point->separation > 0, -point->mass * (rate + point->separation * timing->inverse_substep),
                       wide_min(spring, soft_mass * block->push_speed) - soft_mass * rate);
}

// A point that is apart and carries nothing is left alone, so that a body keeps its speed until it really lands.
KERNEL Wide relaxed_impulse(const WideContactPoint *point, Wide rate, const SubstepTiming *timing)
{
    Wide mass = wide_if((point->impulse > 0) | (point->separation <= 0), point->mass);
    return -mass * (rate + wide_positive(point->separation) * timing->inverse_substep);
}

// A penalty spring acts only where there is overlap, and is never relaxed.
KERNEL Wide penalty_impulse(const ContactExtras *extras, const WideContactPoint *point, Wide rate, SolverPass pass,
                            float substep)
{
    if (pass == PASS_RELAX)
        return (Wide){0};
    Wide step = spring_impulse(extras->stiffness, extras->damping, point->mass, point->separation, rate, point->impulse,
                               substep);
    return wide_select(point->separation < 0, step, -point->impulse);
}

// The points share a normal, so their linear impulse is tracked as one number and applied once.
KERNEL void solve_points(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind, SolverPass pass,
                         const SubstepTiming *timing)
{
    const ContactExtras *extras = extras_of(block, kind);
    Wide closing = wide3_dot(block->normal, relative_velocity(motion)), total = {0};
    Wide linear = linear_coupling(&block->a, &block->b, block->normal, block->normal);
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        WideContactPoint *point = &block->points[i];
        Wide rate = (i == 0 ? closing : closing + linear * total) + spin_rate(point->jacobian, &motion->a, &motion->b);
        Wide step =
            pass == PASS_BIASED ? biased_impulse(block, point, rate, timing) : relaxed_impulse(point, rate, timing);
        if (kind == CONSTRAINT_COMPLIANT)
            step =
                wide_select(extras->stiffness > 0, penalty_impulse(extras, point, rate, pass, timing->substep), step);
        step = wide_max(step, -point->impulse);
        point->impulse += step;
        total += step;
        apply_angular_impulse(motion, point->jacobian, step);
    }
    apply_linear_impulse(motion, wide3_scale(block->normal, total));
}

KERNEL void update_separations(const KernelData *data, ContactBlock *block, ConstraintKind kind)
{
    ConstraintMotion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    Wide parted = wide3_dot(block->normal, relative_velocity(&moved));
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        WideContactPoint *point = &block->points[i];
        point->separation = point->first_separation + (parted + spin_rate(point->jacobian, &moved.a, &moved.b));
    }
}

// The factor that brings a length down to a limit.
KERNEL Wide shrink(Wide length_squared, Wide limit)
{
    return wide_min(limit / wide_root(length_squared + 1e-36f), wide_splat(1));
}

// Sticking takes the exact impulse. Sliding steps with one mass for both tangents, or friction would settle on a
// direction that is not against the slip.
KERNEL void solve_friction(ConstraintMotion *motion, ContactBlock *block, Wide limit)
{
    ContactFriction *friction = &block->friction;
    Wide3 relative = relative_velocity(motion);
    Wide slip_1 = wide3_dot(friction->tangent, relative) + spin_rate(friction->jacobian[0], &motion->a, &motion->b);
    Wide slip_2 = wide3_dot(wide3_cross(block->normal, friction->tangent), relative) +
                  spin_rate(friction->jacobian[1], &motion->a, &motion->b);
    Wide held_1 = friction->impulses[0], held_2 = friction->impulses[1];
    Wide stick_1 = held_1 - (friction->mass_11 * slip_1 + friction->mass_12 * slip_2);
    Wide stick_2 = held_2 - (friction->mass_12 * slip_1 + friction->mass_22 * slip_2);
    Wide slide_1 = held_1 - friction->sliding_mass * slip_1, slide_2 = held_2 - friction->sliding_mass * slip_2;
    Wide factor = shrink(slide_1 * slide_1 + slide_2 * slide_2, limit);
    WideMask sticks = stick_1 * stick_1 + stick_2 * stick_2 < limit * limit;
    friction->impulses[0] = wide_select(sticks, stick_1, slide_1 * factor);
    friction->impulses[1] = wide_select(sticks, stick_2, slide_2 * factor);
    apply_friction(motion, block, friction->impulses[0] - held_1, friction->impulses[1] - held_2);
}

KERNEL void solve_twist(ConstraintMotion *motion, ContactTwist *twist, Wide limit)
{
    Wide held = twist->impulse;
    twist->impulse = wide_within(held - twist->mass * spin_rate(twist->jacobian, &motion->a, &motion->b), limit);
    apply_angular_impulse(motion, twist->jacobian, twist->impulse - held);
}

KERNEL void solve_rolling(ConstraintMotion *motion, ContactRolling *rolling, Wide pressure)
{
    Wide3 relative = wide3_sub(wide_symmetric_apply(rolling->response_b, motion->b.spin),
                               wide_symmetric_apply(rolling->response_a, motion->a.spin));
    Wide3 held = rolling->impulse, wanted = wide3_add_scaled(held, relative, -rolling->mass);
    rolling->impulse = wide3_scale(wanted, shrink(wide3_dot(wanted, wanted), rolling->arm * pressure));
    apply_rolling_impulse(motion, rolling, wide3_sub(rolling->impulse, held));
}

KERNEL void solve_all_friction(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind)
{
    ContactExtras *extras = extras_of(block, kind);
    Wide pressure = {0}, leverage = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        pressure += block->points[i].impulse;
        if (kind != CONSTRAINT_ONE_POINT)
            leverage += block->points[i].impulse * block->points[i].twist_arm;
    }
    block->total_impulse += pressure;
    if (kind == CONSTRAINT_COMPLIANT)
        solve_rolling(motion, &extras->rolling, pressure);
    if (kind != CONSTRAINT_ONE_POINT)
        solve_twist(motion, &extras->twist, block->friction.coefficient * leverage);
    solve_friction(motion, block, block->friction.coefficient * pressure);
}

KERNEL void solve_contacts(const KernelData *data, ContactBlock *block, ConstraintKind kind, SolverPass pass,
                           const SubstepTiming *timing)
{
    if (pass == PASS_RELAX)
        update_separations(data, block, kind);
    ConstraintMotion motion = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    if (pass == PASS_WARM_START)
        warm_start_contacts(&motion, block, kind);
    else
        solve_points(&motion, block, kind, pass, timing);
    if (pass == PASS_RELAX)
        solve_all_friction(&motion, block, kind);
    store_constraint_motion(data->rows.velocities, &motion);
}

// Only a substep's last pass adds to the tick's impulse.
KERNEL void relax_contacts(const KernelData *data, ContactBlock *block, ConstraintKind kind, bool last,
                           const SubstepTiming *timing)
{
    Wide before = block->total_impulse;
    solve_contacts(data, block, kind, PASS_RELAX, timing);
    if (!last)
        block->total_impulse = before;
}

KERNEL void run_kind(const KernelData *data, SolverPass pass, uint32_t index, ConstraintKind kind)
{
    ContactBlock *block = (ContactBlock *)(data->memory + data->blocks[index].memory);
    const SubstepTiming timing = data->substep_classes[data->blocks[index].substep_class];
    if (pass == PASS_BIASED)
        solve_contacts(data, block, kind, PASS_BIASED, &timing);
    else if (pass == PASS_RELAX || pass == PASS_SETTLE)
        relax_contacts(data, block, kind, pass == PASS_RELAX, &timing);
    else if (pass == PASS_WARM_START)
        solve_contacts(data, block, kind, PASS_WARM_START, &timing);
    else if (pass == PASS_PREPARE)
        prepare_contacts(data, index, block, kind, timing.substep);
    else
        store_contacts(data, block, kind, timing.inverse_substep);
}

void PER_SET(run_contacts)(const KernelData *data, SolverPass pass, uint32_t block)
{
    ConstraintKind kind = data->blocks[block].kind;
    if (kind == CONSTRAINT_ONE_POINT)
        run_kind(data, pass, block, CONSTRAINT_ONE_POINT);
    else if (kind == CONSTRAINT_TWO_POINTS)
        run_kind(data, pass, block, CONSTRAINT_TWO_POINTS);
    else if (kind == CONSTRAINT_FOUR_POINTS)
        run_kind(data, pass, block, CONSTRAINT_FOUR_POINTS);
    else
        run_kind(data, pass, block, CONSTRAINT_COMPLIANT);
}
