// The contact solver. `kind` is a constant wherever these functions are inlined, so each kind gets code of its own.
//
// A manifold has one normal n, from body a to body b, and up to four points. For a point at the arms r_a and r_b from
// the centres of mass:
//
//   C   its separation, which is negative in overlap
//   Ċ = n·(v_b - v_a) + j_a·s_a + j_b·s_b         the rate of C, where s is a body's spin (see kernels.h),
//                                                 j_a = I_a^-½ (n × r_a) and j_b = I_b^-½ (r_b × n)
//   m = 1 / (1/m_a + 1/m_b + |j_a|² + |j_b|²)     its effective mass
//   λ ≥ 0   its normal impulse so far in this substep, of length h
//
// A pass visits the points in turn (projected Gauss-Seidel). It works out a change Δλ, clamps it so that λ + Δλ ≥ 0,
// and applies it at once: v_a -= n Δλ / m_a, v_b += n Δλ / m_b, and s += j Δλ for each body. n and j are constant
// through the tick, and C is updated from the bodies' displacements. For a gyroscopic body, whose I turns with it, that
// makes Ċ approximate.
//
// Friction is Coulomb's, with the coefficient μ. It acts once for the manifold, as a tangential impulse at the centre
// of pressure of at most μ Σλ, and a twisting impulse about n of at most μ Σ(λ d), where d is a point's distance from
// that centre. The two are clamped separately, and the centre is fixed for the tick, from the last tick's forces.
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
    AngularJacobian jacobian = jacobian_about(
        &(ContactGeometry){.inverse_root_a = rolling->inverse_root_a, .inverse_root_b = rolling->inverse_root_b}, on_b);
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

// Δλ in the biased pass.
//
// Contacts are speculative: a point that is still apart (C > 0) may close its gap in this substep but no more, so
//
//   Δλ = -m (Ċ + C / h).
//
// A point in overlap is a soft constraint (see Softness):
//
//   Δλ = min(-mass_scale m bias_rate C - impulse_scale λ, mass_scale m push_speed) - mass_scale m Ċ.
//
// The minimum caps the speed at which overlap is undone. It does not cap λ, so the point still bears any load.
KERNEL Wide biased_impulse(const ContactBlock *block, const WideContactPoint *point, Wide rate,
                           const SubstepTiming *timing)
{
    Wide soft_mass = point->mass * timing->contacts.mass_scale;
    Wide spring =
        -soft_mass * (point->separation * timing->contacts.bias_rate) - point->impulse * timing->contacts.impulse_scale;
    return wide_select(point->separation > 0, -point->mass * (rate + point->separation * timing->inverse_substep),
                       wide_min(spring, soft_mass * block->push_speed) - soft_mass * rate);
}

// Δλ in the relax pass, which is rigid and has no bias: Δλ = -m (Ċ + max(C, 0) / h).
//
// A point that is apart and has no impulse is skipped, so that a falling body keeps its speed until it really lands.
KERNEL Wide relaxed_impulse(const WideContactPoint *point, Wide rate, const SubstepTiming *timing)
{
    Wide mass = wide_if((point->impulse > 0) | (point->separation <= 0), point->mass);
    return -mass * (rate + wide_positive(point->separation) * timing->inverse_substep);
}

// Δλ of a penalty contact, which is a real spring and damper with the user's `stiffness`. It acts only in overlap, and
// the relax pass leaves it alone, since its push is a real force.
KERNEL Wide penalty_impulse(const ContactExtras *extras, const WideContactPoint *point, Wide rate, SolverPass pass,
                            float substep)
{
    if (pass == PASS_RELAX)
        return (Wide){0};
    Wide step = spring_impulse(extras->stiffness, extras->damping, point->mass, point->separation, rate, point->impulse,
                               substep);
    return wide_select(point->separation < 0, step, -point->impulse);
}

// One pass over the normal impulses. The points share n, so their linear impulses are summed in `total` and applied
// once at the end. Until then, `linear * total` is their effect on Ċ.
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

// C = C₀ + n·(Δx_b - Δx_a) + j_a·S_a + j_b·S_b, where Δx and S are the integrals of v and s since the tick began.
KERNEL void update_separations(const KernelData *data, ContactBlock *block, ConstraintKind kind)
{
    ConstraintMotion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    Wide parted = wide3_dot(block->normal, relative_velocity(&moved));
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        WideContactPoint *point = &block->points[i];
        point->separation = point->first_separation + (parted + spin_rate(point->jacobian, &moved.a, &moved.b));
    }
}

// The factor, at most 1, that scales a vector down to the length `limit`.
KERNEL Wide shrink(Wide length_squared, Wide limit)
{
    return wide_min(limit / wide_root(length_squared + 1e-36f), wide_splat(1));
}

// Solves the tangential impulse f, a 2-vector, for the slip velocity u. K is the 2 by 2 matrix J M⁻¹ Jᵀ of the
// tangents, and `limit` is μ Σλ.
//
// The impulse that would stop the slip is f - K⁻¹ u. If that lies within `limit`, the contact sticks and takes it.
// Otherwise it slides, and takes f - sliding_mass u, scaled down to the limit. With that scalar mass the iteration
// converges to an impulse opposite to the slip, as Coulomb's law demands; with K⁻¹ it would not.
KERNEL void solve_friction(ConstraintMotion *motion, ContactBlock *block, Wide limit)
{
    ContactFriction *friction = &block->friction;
    Wide3 relative = relative_velocity(motion);
    Wide slip_1 = wide3_dot(friction->tangent, relative) + spin_rate(friction->jacobian[0], &motion->a, &motion->b);
    Wide slip_2 = wide3_dot(wide3_cross(block->normal, friction->tangent), relative) +
                  spin_rate(friction->jacobian[1], &motion->a, &motion->b);
    Wide old_1 = friction->impulses[0], old_2 = friction->impulses[1];
    Wide stick_1 = old_1 - (friction->mass_11 * slip_1 + friction->mass_12 * slip_2);
    Wide stick_2 = old_2 - (friction->mass_12 * slip_1 + friction->mass_22 * slip_2);
    Wide slide_1 = old_1 - friction->sliding_mass * slip_1, slide_2 = old_2 - friction->sliding_mass * slip_2;
    Wide factor = shrink(slide_1 * slide_1 + slide_2 * slide_2, limit);
    WideMask sticks = stick_1 * stick_1 + stick_2 * stick_2 < limit * limit;
    friction->impulses[0] = wide_select(sticks, stick_1, slide_1 * factor);
    friction->impulses[1] = wide_select(sticks, stick_2, slide_2 * factor);
    apply_friction(motion, block, friction->impulses[0] - old_1, friction->impulses[1] - old_2);
}

// Drives the relative angular velocity about n to zero, with an impulse of at most `limit`.
KERNEL void solve_twist(ConstraintMotion *motion, ContactTwist *twist, Wide limit)
{
    Wide old = twist->impulse;
    twist->impulse = wide_within(old - twist->mass * spin_rate(twist->jacobian, &motion->a, &motion->b), limit);
    apply_angular_impulse(motion, twist->jacobian, twist->impulse - old);
}

// Drives the relative angular velocity to zero, with an angular impulse of at most arm Σλ.
KERNEL void solve_rolling(ConstraintMotion *motion, ContactRolling *rolling, Wide normal_impulse)
{
    Wide3 relative = wide3_sub(wide_symmetric_apply(rolling->inverse_root_b, motion->b.spin),
                               wide_symmetric_apply(rolling->inverse_root_a, motion->a.spin));
    Wide3 old = rolling->impulse, wanted = wide3_add_scaled(old, relative, -rolling->mass);
    rolling->impulse = wide3_scale(wanted, shrink(wide3_dot(wanted, wanted), rolling->arm * normal_impulse));
    apply_rolling_impulse(motion, rolling, wide3_sub(rolling->impulse, old));
}

// `normal_impulse` is Σλ, and `leverage` is Σ(λ d).
KERNEL void solve_all_friction(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind)
{
    ContactExtras *extras = extras_of(block, kind);
    Wide normal_impulse = {0}, leverage = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        normal_impulse += block->points[i].impulse;
        if (kind != CONSTRAINT_ONE_POINT)
            leverage += block->points[i].impulse * block->points[i].twist_arm;
    }
    block->total_impulse += normal_impulse;
    if (kind == CONSTRAINT_COMPLIANT)
        solve_rolling(motion, &extras->rolling, normal_impulse);
    if (kind != CONSTRAINT_ONE_POINT)
        solve_twist(motion, &extras->twist, block->friction.coefficient * leverage);
    solve_friction(motion, block, block->friction.coefficient * normal_impulse);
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
    assert(kind >= CONSTRAINT_ONE_POINT && kind < CONSTRAINT_KINDS);
    if (kind == CONSTRAINT_ONE_POINT)
        run_kind(data, pass, block, CONSTRAINT_ONE_POINT);
    else if (kind == CONSTRAINT_TWO_POINTS)
        run_kind(data, pass, block, CONSTRAINT_TWO_POINTS);
    else if (kind == CONSTRAINT_FOUR_POINTS)
        run_kind(data, pass, block, CONSTRAINT_FOUR_POINTS);
    else
        run_kind(data, pass, block, CONSTRAINT_COMPLIANT);
}
