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
#include "dynamics/solver/kernels/history.h"

BlockSize PER_SET(contact_block_size)(ConstraintKind kind)
{
    size_t extras = kind >= CONSTRAINT_COMPLIANT   ? sizeof(ContactExtras)
                    : kind == CONSTRAINT_ONE_POINT ? 0
                                                   : sizeof(ContactTwist);
    return (BlockSize){sizeof(ContactBlock) + (size_t)points_of(kind) * sizeof(WideContactPoint) + extras,
                       LANES * (uint32_t)impulse_count(kind)};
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
    if (kind >= CONSTRAINT_COMPLIANT)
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
//
// A tracked contact's substeps are short for its speed, not for its load. A body that is wedged deep would then feel a
// spring of meganewtons, so its pull is capped too, at hundreds of times the body's weight for each multiple of
// substeps.
KERNEL Wide biased_impulse(const ContactBlock *block, const WideContactPoint *point, Wide rate, ConstraintKind kind,
                           const SubstepTiming *timing)
{
    Wide soft_mass = point->mass * timing->contacts.mass_scale;
    Wide bias = -point->separation * timing->contacts.bias_rate;
    if (kind == CONSTRAINT_TRACKED)
        bias = wide_min(bias, block->push_speed);
    Wide spring = soft_mass * bias - point->impulse * timing->contacts.impulse_scale;
    return wide_select(point->separation > 0, -point->mass * (rate + point->separation * timing->inverse_substep),
                       wide_min(spring, soft_mass * block->push_speed) - soft_mass * rate);
}

// Δλ in the relax pass, which is rigid and has no bias: Δλ = -m (Ċ + max(C, 0) / h).
//
// A point that is apart and has no impulse is skipped, so that a falling body keeps its speed until it really lands.
// The impact solve is the same but for that, as it comes before the bodies move.
KERNEL Wide relaxed_impulse(const WideContactPoint *point, Wide rate, SolverPass pass, const SubstepTiming *timing)
{
    Wide mass =
        pass == PASS_IMPACT ? point->mass : wide_if((point->impulse > 0) | (point->separation <= 0), point->mass);
    return -mass * (rate + wide_positive(point->separation) * timing->inverse_substep);
}

// Δλ of a penalty contact, which is a real spring and damper with the user's `stiffness`. It acts only in overlap, and
// the relax pass leaves it alone, since its push is a real force.
KERNEL Wide penalty_impulse(const ContactExtras *extras, const WideContactPoint *point, Wide rate, SolverPass pass,
                            float substep)
{
    if (pass != PASS_BIASED)
        return (Wide){0};
    Wide damping = substep * extras->damping + stabilizing_damping(extras->stiffness, point->mass, substep);
    Wide step = -(substep * extras->stiffness * point->separation + damping * rate + point->impulse) * point->mass *
                wide_inverse(point->mass + damping);
    return wide_select(point->separation < 0, step, -point->impulse);
}

// Δλ of an elastic point in the impact solve. Unless it is bouncing it takes no part, and passes the impact on in a
// later solve, as in Newton's cradle.
KERNEL Wide bounce_impulse(const WideContactPoint *point, Wide rate, Wide rebound)
{
    return wide_if(rebound > 0, point->mass * (rebound - rate));
}

// One pass over the normal impulses. The points share n, so their linear impulses are summed in `total` and applied
// once at the end. Until then, `linear * total` is their effect on Ċ. Returns the residual: the sum of (Δλ / m)².
KERNEL Wide solve_points(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind, SolverPass pass,
                         const SubstepTiming *timing)
{
    const ContactExtras *extras = extras_of(block, kind);
    Wide closing = wide3_dot(block->normal, relative_velocity(motion)), total = {0}, residual = {0};
    Wide linear = linear_coupling(&block->a, &block->b, block->normal, block->normal);
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        WideContactPoint *point = &block->points[i];
        Wide rate = (i == 0 ? closing : closing + linear * total) + spin_rate(point->jacobian, &motion->a, &motion->b);
        Wide step = pass == PASS_BIASED ? biased_impulse(block, point, rate, kind, timing)
                                        : relaxed_impulse(point, rate, pass, timing);
        if (kind == CONSTRAINT_TRACKED && pass == PASS_IMPACT)
            step = wide_select(extras->restitution > 0, bounce_impulse(point, rate, extras->rebounds[i]), step);
        if (kind >= CONSTRAINT_COMPLIANT)
            step =
                wide_select(extras->stiffness > 0, penalty_impulse(extras, point, rate, pass, timing->substep), step);
        step = wide_max(step, -point->impulse);
        point->impulse += step;
        total += step;
        residual += (step * point->inverse_mass) * (step * point->inverse_mass);
        apply_angular_impulse(motion, point->jacobian, step);
    }
    apply_linear_impulse(motion, wide3_scale(block->normal, total));
    return residual;
}

// Gives the same Δλ to all the points that take part in an impact: as much as brings their mean rate to its target. One
// at a time, the first would take it all and spin the body, and a face that lands flat would need many passes to undo
// that.
KERNEL Wide solve_points_together(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind,
                                  const SubstepTiming *timing)
{
    const ContactExtras *extras = extras_of(block, kind);
    WideMask is_rigid = kind >= CONSTRAINT_COMPLIANT ? extras->stiffness == 0 : ALL_LANES,
             takes_part[MAX_MANIFOLD_POINTS];
    Wide closing = wide3_dot(block->normal, relative_velocity(motion)), count = {0}, lacking = {0},
         least = wide_splat(FLT_MAX);
    AngularJacobian sum = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        const WideContactPoint *point = &block->points[i];
        Wide rate = closing + spin_rate(point->jacobian, &motion->a, &motion->b);
        Wide step = relaxed_impulse(point, rate, PASS_IMPACT, timing);
        if (kind == CONSTRAINT_TRACKED)
            step = wide_select(extras->restitution > 0, bounce_impulse(point, rate, extras->rebounds[i]), step);
        takes_part[i] = is_rigid & ((step > 0) | (point->impulse > 0));
        Wide share = wide_if(takes_part[i], wide_splat(1));
        sum = (AngularJacobian){wide3_add_scaled(sum.a, point->jacobian.a, share),
                                wide3_add_scaled(sum.b, point->jacobian.b, share)};
        count += share;
        lacking += share * step * point->inverse_mass;
        least = wide_select(takes_part[i], wide_min(least, point->impulse), least);
    }
    Wide inverse_mass = count * count * linear_coupling(&block->a, &block->b, block->normal, block->normal) +
                        spin_coupling(&block->a, &block->b, sum, sum);
    Wide step = wide_max(lacking * wide_inverse(inverse_mass), -least);
    unrolled_for (int i = 0; i < points_of(kind); i++)
        block->points[i].impulse += wide_if(takes_part[i], step);
    apply_angular_impulse(motion, sum, step);
    apply_linear_impulse(motion, wide3_scale(block->normal, count * step));
    Wide change = step * inverse_mass * wide_inverse(count);
    return change * change;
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
KERNEL void solve_friction(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind, Wide3 drift, Wide limit)
{
    ContactFriction *friction = &block->friction;
    Wide3 relative = relative_velocity(motion);
    if (kind >= CONSTRAINT_COMPLIANT)
        relative = wide3_add(relative, wide3_add(extras_of(block, kind)->surface_velocity, drift));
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

// Where a turns, its surface has another velocity under b as b moves on. The Jacobians are those of the middle of the
// tick, and this is the rest. The next warm start adds a whole substep's friction before the bodies move, so the
// velocity that is wanted is that of half a substep ago.
KERNEL Wide3 carrier_drift(const KernelData *data, const ConstraintMotion *motion, ContactBlock *block,
                           const SubstepTiming *timing)
{
    ConstraintMotion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    Wide3 shift = wide3_add_scaled(relative_velocity(&moved), relative_velocity(motion),
                                   wide_splat(-(data->duration + timing->substep) / 2));
    return wide3_cross(
        shift, wide_symmetric_apply(extras_of(block, CONSTRAINT_COMPLIANT)->rolling.inverse_root_a, motion->a.spin));
}

// `normal_impulse` is Σλ, and `leverage` is Σ(λ d). It has no effect but in the `lanes` given.
KERNEL void solve_all_friction(ConstraintMotion *motion, ContactBlock *block, ConstraintKind kind, Wide3 drift,
                               WideMask lanes)
{
    ContactExtras *extras = extras_of(block, kind);
    Wide normal_impulse = {0}, leverage = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        normal_impulse += block->points[i].impulse;
        if (kind != CONSTRAINT_ONE_POINT)
            leverage += block->points[i].impulse * block->points[i].twist_arm;
    }
    normal_impulse = wide_if(lanes, normal_impulse);
    leverage = wide_if(lanes, leverage);
    if (kind >= CONSTRAINT_COMPLIANT)
        solve_rolling(motion, &extras->rolling, normal_impulse);
    if (kind != CONSTRAINT_ONE_POINT)
        solve_twist(motion, &extras->twist, block->friction.coefficient * leverage);
    solve_friction(motion, block, kind, drift, block->friction.coefficient * normal_impulse);
}

KERNEL Wide sum_of_normal_impulses(const ContactBlock *block, ConstraintKind kind)
{
    Wide sum = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++)
        sum += block->points[i].impulse;
    return sum;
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
    if (pass == PASS_RELAX) {
        solve_all_friction(&motion, block, kind,
                           kind == CONSTRAINT_COMPLIANT ? carrier_drift(data, &motion, block, timing) : (Wide3){0},
                           ALL_LANES);
        block->total_impulse += sum_of_normal_impulses(block, kind);
    }
    store_constraint_motion(data->rows.velocities, &motion);
}

// The bodies have moved since the tick began, and the manifolds are those of now.
KERNEL void reload_tracked(const KernelData *data, uint32_t index, ContactBlock *block, const SubstepTiming *timing)
{
    prepare_contacts(data, index, block, CONSTRAINT_TRACKED, timing);
    block->total_impulse = rows_load(MANIFOLD_ROW(data, friction_force), block->manifolds).at[7];
    update_separations(data, block, CONSTRAINT_TRACKED);
    unrolled_for (int i = 0; i < MAX_MANIFOLD_POINTS; i++) {
        WideContactPoint *point = &block->points[i];
        Wide now = point->first_separation;
        point->first_separation -= point->separation - now;
        point->separation = now;
    }
    for (uint32_t lane = 0; lane < LANES; lane++)
        extras_of(block, CONSTRAINT_TRACKED)->restitution[lane] =
            data->restitutions[constraint_in_lane(data, index, lane)->source];
}

// Counting its impulses among the forces leaves them out of what `integrate_velocities` repeats.
KERNEL void withdraw_tracked(const KernelData *data, ContactBlock *block)
{
    ConstraintMotion unforced = load_constraint_motion(data->rows.unforced, &block->a, &block->b);
    warm_start_contacts(&unforced, block, CONSTRAINT_TRACKED);
    store_constraint_motion(data->rows.unforced, &unforced);
}

// Marks the lanes in which a point would land hard within this substep. An elastic one bounces now.
KERNEL void find_impacts(const KernelData *data, uint32_t index, ContactBlock *block, ConstraintKind kind,
                         const SubstepTiming *timing)
{
    ContactExtras *extras = extras_of(block, kind);
    ConstraintMotion motion = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    bool is_costly = passes_of(data->blocks[index].solve_class) >= PASSES_TRACKED;
    Wide closing = wide3_dot(block->normal, relative_velocity(&motion)), hardest = {0}, rebounds = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        const WideContactPoint *point = &block->points[i];
        Wide approach = wide_if(point->mass > 0, -(closing + spin_rate(point->jacobian, &motion.a, &motion.b)));
        Wide excess = approach - wide_positive(point->separation) * timing->inverse_substep;
        WideMask matters = excess > -ARRIVAL_DOUBT * approach;
        if (is_costly)
            matters &= (point->separation < -SINKING_TIME * block->push_speed) |
                       (approach > COSTLY_IMPACT_SPEED_SHARE * block->push_speed);
        hardest = wide_max(hardest, wide_if(matters, approach));
        if (kind == CONSTRAINT_TRACKED) {
            extras->rebounds[i] =
                wide_if((approach > data->bounce_threshold) & (excess > 0), extras->restitution * approach);
            rebounds += extras->rebounds[i];
        }
    }
    WideMask is_hard = hardest > IMPACT_SPEED_SHARE * block->push_speed;
    if (kind >= CONSTRAINT_COMPLIANT)
        is_hard &= extras->stiffness == 0;
    *residuals_of(data, index) = wide_select(rebounds > 0, wide_splat(MARK_BOUNCES), wide_if(is_hard, hardest));
}

KERNEL void run_kind(const KernelData *data, SolverPass pass, uint32_t index, ConstraintKind kind)
{
    ContactBlock *block = (ContactBlock *)(data->memory + data->blocks[index].memory);
    const SubstepTiming timing = data->classes[data->blocks[index].solve_class];
    if (pass == PASS_BIASED)
        solve_contacts(data, block, kind, PASS_BIASED, &timing);
    else if (pass == PASS_RELAX)
        solve_contacts(data, block, kind, PASS_RELAX, &timing);
    else if (pass == PASS_WARM_START)
        solve_contacts(data, block, kind, PASS_WARM_START, &timing);
    else if (pass == PASS_PREPARE)
        prepare_contacts(data, index, block, kind, &timing);
    else if (pass == PASS_STORE)
        store_contacts(data, block, kind, timing.inverse_substep);
    else if (kind == CONSTRAINT_TRACKED && pass == PASS_RELOAD)
        reload_tracked(data, index, block, &timing);
    else if (kind == CONSTRAINT_TRACKED && pass == PASS_WITHDRAW)
        withdraw_tracked(data, block);
    else if (pass == PASS_FIND_IMPACTS)
        find_impacts(data, index, block, kind, &timing);
    else
        assert(!"every pass has a branch");
}

KERNEL void iterate_kind(const KernelData *data, const Iteration *iteration, uint32_t index, ConstraintKind kind)
{
    ContactBlock *block = (ContactBlock *)(data->memory + data->blocks[index].memory);
    ImpulseHistory *histories = histories_of(data, index);
    SolverPass pass = iteration->pass;
    if (pass == PASS_SET_ASIDE || pass == PASS_TAKE_BACK) {
        if (pass == PASS_SET_ASIDE && passes_of(data->blocks[index].solve_class) == PASSES_WATCHED)
            update_separations(data, block, kind);
        unrolled_for (int i = 0; i < impulse_count(kind); i++)
            swap_aside(impulse_at(block, kind, i), &histories[i], pass);
        return;
    }
    const SubstepTiming *timing = &data->classes[data->blocks[index].solve_class];
    IterationLanes lanes = lanes_of(data, iteration, index);
    Wide counted = sum_of_normal_impulses(block, kind);
    unrolled_for (int i = 0; i < impulse_count(kind); i++)
        extrapolate(impulse_at(block, kind, i), &histories[i], &lanes);
    const ConstraintMotion before = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    ConstraintMotion motion = before;
    Wide residual = kind == CONSTRAINT_ONE_POINT ? (Wide){0} : solve_points_together(&motion, block, kind, timing);
    residual += solve_points(&motion, block, kind, PASS_IMPACT, timing);
    Wide3 slip = relative_velocity(&motion);
    solve_all_friction(&motion, block, kind, (Wide3){0}, lanes.has_friction);
    slip = wide3_sub(slip, relative_velocity(&motion));
    *residuals_of(data, index) = residual + wide3_dot(slip, slip);
    Wide total = block->total_impulse + (sum_of_normal_impulses(block, kind) - counted);
    block->total_impulse = wide_select(lanes.is_active, total, block->total_impulse);
    unrolled_for (int i = 0; i < impulse_count(kind); i++)
        *impulse_at(block, kind, i) = wide_select(lanes.is_active, *impulse_at(block, kind, i), histories[i].before);
    motion.a = select_motion(lanes.is_active, motion.a, before.a);
    motion.b = select_motion(lanes.is_active, motion.b, before.b);
    store_constraint_motion(data->rows.velocities, &motion);
}

// Calls `function` with the block's kind as a constant.
#define FOR_KIND_OF_BLOCK(function, data, argument, block)                                                             \
    switch ((data)->blocks[block].kind) {                                                                              \
    case CONSTRAINT_ONE_POINT:                                                                                         \
        function(data, argument, block, CONSTRAINT_ONE_POINT);                                                         \
        break;                                                                                                         \
    case CONSTRAINT_TWO_POINTS:                                                                                        \
        function(data, argument, block, CONSTRAINT_TWO_POINTS);                                                        \
        break;                                                                                                         \
    case CONSTRAINT_FOUR_POINTS:                                                                                       \
        function(data, argument, block, CONSTRAINT_FOUR_POINTS);                                                       \
        break;                                                                                                         \
    case CONSTRAINT_COMPLIANT:                                                                                         \
        function(data, argument, block, CONSTRAINT_COMPLIANT);                                                         \
        break;                                                                                                         \
    case CONSTRAINT_TRACKED:                                                                                           \
        function(data, argument, block, CONSTRAINT_TRACKED);                                                           \
        break;                                                                                                         \
    default:                                                                                                           \
        assert(!"the block is of contacts");                                                                           \
    }

void PER_SET(run_contacts)(const KernelData *data, SolverPass pass, uint32_t block)
{
    FOR_KIND_OF_BLOCK(run_kind, data, pass, block)
}

void PER_SET(iterate_contacts)(const KernelData *data, const Iteration *iteration, uint32_t block)
{
    FOR_KIND_OF_BLOCK(iterate_kind, data, iteration, block)
}
