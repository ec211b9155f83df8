// The joint solver. It solves all the rows of a mechanism at once, so a load of any size passes through it in one step.
//
// A row has the value C, the rate Ċ = J v, and the impulse λ so far in this substep, of length h. Every solve asks
//
//   low_rate ≤ Ċ + curvature + compliance (λ - rest_impulse) ≤ high_rate,   least ≤ λ ≤ most,
//
// where λ is 0 unless the first holds with equality, and the first gives way where λ is at a bound.
//
// The biased solve aims at the pose in which the substep will end. The curvature is what J, being linear, misses of the
// way there. The relax solve then makes Ċ = 0 in that pose. This is RATTLE (Andersen, 1983), which keeps energy.
//
// The bounds are met by an active-set method. A round solves the active rows as equations. If that would take some past
// their bounds, only those move, to their bounds, and the next round solves without them.
//
// inertia_floor.h keeps light links steady under a heavy load.
#include "dynamics/solver/kernels/history.h"
#include "dynamics/solver/kernels/inertia_floor.h"
#include "dynamics/solver/kernels/mechanism_transfer.h"
#include "dynamics/solver/kernels/rotation.h"

BlockSize PER_SET(mechanism_block_size)(const Topology *topology)
{
    return (BlockSize){mechanism_bytes(topology), LANES * mechanism_impulse_count(topology)};
}

KERNEL Wide clamp(Wide value, Wide least, Wide most)
{
    return wide_min(wide_max(value, least), most);
}

KERNEL Wide *added_inertia_of(const MechanismBlock *block, uint32_t body)
{
    return block->impulses + block->topology->row_count + (size_t)6 * body;
}

static void load_velocities(const KernelData *data, const MechanismBlock *block)
{
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        MechanismBody *body = &block->bodies[i];
        body->unfloored = load_motion(data->rows.velocities, body->slots);
        if (block->topology->is_split || !block->topology_bodies[i].is_movable)
            continue;
        const Wide *added = added_inertia_of(block, i);
        body->unfloored = (WideMotion){wide3_sub(body->unfloored.linear, wide3_from(added)),
                                       wide3_sub(body->unfloored.spin, wide3_from(added + 3))};
    }
}

// Whether a lane that was done took further rounds of no change depends on its neighbours, and shows in the sign of a
// zero. Adding 0 removes that.
KERNEL Wide3 without_negative_zeros(Wide3 v)
{
    return wide3_add(v, (Wide3){0});
}

static void store_velocities(const KernelData *data, const MechanismBlock *block, WideMask lanes)
{
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        const MechanismBody *body = &block->bodies[i];
        if (!block->topology_bodies[i].is_movable)
            continue;
        WideMotion velocity = {without_negative_zeros(body->velocity.linear),
                               without_negative_zeros(body->velocity.spin)};
        if (any(~lanes))
            velocity = select_motion(lanes, velocity, load_motion(data->rows.velocities, body->slots));
        store_motion(data->rows.velocities, body->slots, velocity);
        if (block->topology->is_split)
            continue;
        Wide3 linear = wide3_sub(velocity.linear, body->unfloored.linear),
              spin = wide3_sub(velocity.spin, body->unfloored.spin);
        Wide changes[6] = {linear.x, linear.y, linear.z, spin.x, spin.y, spin.z}, *added = added_inertia_of(block, i);
        unrolled_for (int k = 0; k < 6; k++)
            added[k] = wide_select(lanes, changes[k], added[k]);
    }
}

// Applies each row's `step` to the bodies.
static void apply_steps(const MechanismBlock *block)
{
    joints_each (joint, block)
        for (int side = 0; side < 2; side++) {
            if (!joint->is_movable[side])
                continue;
            MechanismBody *body = &block->bodies[joint->bodies[side]];
            Wide3 impulse = {0}, spin = {0};
            for (uint32_t i = 0; i < joint->layout.row_count; i++) {
                const MechanismRow *row = &block->rows[joint->first_row + i];
                spin = wide3_add_scaled(spin, row->jacobians[side].spin, row->step);
                if (row_is_linear(&joint->layout, i))
                    impulse = wide3_add_scaled(impulse, row->jacobians[side].linear, row->step);
            }
            body->unfloored.linear = wide3_add(body->unfloored.linear, wide3_multiply(impulse, body->inverse_mass));
            body->unfloored.spin = wide3_add(body->unfloored.spin, spin);
        }
}

typedef enum { EQUATIONS = 1, BOUNDED_ROWS = 2, ALL_ROWS = 3 } RowChoice;

static void measure_rates(const MechanismBlock *block, RowChoice choice)
{
    joints_each (joint, block) {
        WideMotion a = block->bodies[joint->bodies[0]].velocity, b = block->bodies[joint->bodies[1]].velocity;
        uint32_t end = choice & BOUNDED_ROWS ? joint->layout.row_count : joint->equations;
        for (uint32_t i = choice & EQUATIONS ? 0 : joint->equations; i < end; i++) {
            MechanismRow *row = &block->rows[joint->first_row + i];
            Wide rate = wide3_dot(row->jacobians[0].spin, a.spin) + wide3_dot(row->jacobians[1].spin, b.spin);
            if (row_is_linear(&joint->layout, i))
                rate += wide3_dot(row->jacobians[0].linear, a.linear) + wide3_dot(row->jacobians[1].linear, b.linear);
            row->rate = rate;
        }
    }
}

// Measures them for the bodies' `velocity`, and needs the rows' rates for that. A limit that is not active gets none,
// as its coordinate may be about to turn round, where J would mislead. Nor does a gear or an angular drive, as only
// their rates are exact.
static void measure_curvatures(const MechanismBlock *block, WideMask lanes)
{
    float substep = block->timing->substep;
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        MechanismBody *body = &block->bodies[i];
        body->predicted.moved = wide3_add_scaled(body->pose.moved, body->velocity.linear, wide_splat(substep));
        body->predicted.rotation =
            block->topology_bodies[i].is_gyroscopic
                ? turn_gyroscopically(body->pose.rotation, body->to_principal, body->principal_inverse_root,
                                      body->velocity.spin, substep)
                      .rotation
                : turn_steadily(body->pose.rotation, body->inverse_root, body->velocity.spin, substep);
        body->probed = any(~lanes) ? select_motion(lanes, body->velocity, body->probed) : body->velocity;
    }
    PER_SET(predict_joints)(block);
    joints_each (joint, block)
        for (uint32_t i = 0; i < joint->layout.row_count; i++) {
            MechanismRow *row = &block->rows[joint->first_row + i];
            RowRole role = joint->layout.rows[i].role;
            Wide curvature = (row->step - row->value) * block->timing->inverse_substep - row->rate;
            if (role == ROLE_LIMIT)
                curvature = wide_if(block->impulses[joint->first_row + i] != 0, curvature);
            if ((role != ROLE_DRIVE || row_is_linear(&joint->layout, i)) && joint->layout.type != CAROM_JOINT_GEAR)
                row->curvature = wide_select(lanes, curvature, row->curvature);
        }
}

// A curvature goes with the square of a rate of turning. So between the rates `one` and `other` it changes by about the
// product of their difference and their sum. This returns the square of that.
KERNEL Wide squared_change(Wide3 one, Wide3 other)
{
    Wide3 difference = wide3_sub(one, other);
    return wide3_dot(difference, difference) * (wide3_dot(one, one) + wide3_dot(other, other));
}

// The lanes whose velocities have moved too far from those that the curvatures were measured for.
static WideMask find_stale(const MechanismBlock *block)
{
    Wide worst = {0};
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        const MechanismBody *body = &block->bodies[i];
        if (block->topology_bodies[i].is_movable)
            worst = wide_max(worst, squared_change(wide_symmetric_apply(body->inverse_root, body->velocity.spin),
                                                   wide_symmetric_apply(body->inverse_root, body->probed.spin)));
    }
    joints_each (joint, block) {
        if (joint->layout.type != CAROM_JOINT_DISTANCE && joint->layout.type != CAROM_JOINT_PULLEY &&
            joint->layout.type != CAROM_JOINT_SLIDER)
            continue;
        const MechanismBody *a = &block->bodies[joint->bodies[0]], *b = &block->bodies[joint->bodies[1]];
        Wide scale = 1 / data_of(block, joint)->size;
        worst = wide_max(worst, squared_change(wide3_scale(wide3_sub(a->velocity.linear, b->velocity.linear), scale),
                                               wide3_scale(wide3_sub(a->probed.linear, b->probed.linear), scale)));
    }
    return wide_root(worst) * (block->timing->substep * block->timing->substep) > JOINT_TOLERANCE;
}

// The rate that takes a coordinate to a limit that is `room` away, or back towards one that it has passed.
KERNEL Wide rate_to_limit(const MechanismBlock *block, Wide room, SolverPass pass)
{
    const SubstepTiming *timing = block->timing;
    if (pass != PASS_BIASED)
        return wide_positive(room) * timing->inverse_substep;
    float closing_rate = block->topology->is_split ? timing->joints.bias_rate : timing->inverse_substep;
    return wide_select(room > 0, room * timing->inverse_substep,
                       wide_max(room * closing_rate, wide_splat(-JOINT_CLOSING_SPEED)));
}

// A drive gives λ = rest_impulse + damping (speed - Ċ), where the rest impulse is its spring's. `share` is how much of
// the substep's forces has come by the end of this solve.
KERNEL void aim_drive(const MechanismBlock *block, MechanismRow *row, SolverPass pass, Wide share)
{
    float substep = block->timing->substep;
    Wide mass = wide_inverse(row->inverse_mass), spring = substep * row->stiffness * (row->low - row->value);
    row->rest_impulse = pass == PASS_BIASED  ? share * spring
                        : pass == PASS_RELAX ? row->rest_impulse + (1 - block->header->first_share) * spring
                                             : (Wide){0};
    Wide damping = share * substep * row->damping + stabilizing_damping(row->stiffness, mass, substep);
    row->compliance = wide_inverse(clamp(damping, mass * FLT_EPSILON, mass / MOTOR_COMPLIANCE));
    row->low_rate = row->high_rate = row->speed;
}

KERNEL void aim_lock(const MechanismBlock *block, MechanismRow *row, SolverPass pass)
{
    Wide error = row->value - row->low;
    row->low_rate = pass == PASS_BIASED ? wide_flip(rate_to_limit(block, -wide_abs(error), pass), error) : (Wide){0};
}

static void aim_rows(const MechanismBlock *block, SolverPass pass)
{
    Wide share = pass == PASS_BIASED ? block->header->first_share : wide_splat(1);
    joints_each (joint, block) {
        MechanismRow *rows = block->rows + joint->first_row;
        for (MechanismRow *row = rows; row < rows + joint->equations; row++) {
            row->curvature = (Wide){0};
            aim_lock(block, row, pass);
        }
        for (uint32_t i = joint->equations; i < joint->layout.row_count; i++) {
            MechanismRow *row = &rows[i];
            RowRole role = joint->layout.rows[i].role;
            Wide strongest = row->max_force * (share * block->timing->substep);
            row->curvature = (Wide){0};
            row->least = wide_min(wide_max(-strongest, -row->allowance - row->spent), (Wide){0});
            row->most = wide_positive(wide_min(strongest, row->allowance - row->spent));
            if (role == ROLE_DRIVE) {
                aim_drive(block, row, pass, share);
                continue;
            }
            row->rest_impulse = (Wide){0};
            row->compliance = pass == PASS_BIASED ? softness_of(block, role, row) : (Wide){0};
            if (role == ROLE_LIMIT) {
                row->low_rate = -rate_to_limit(block, row->value - row->low, pass);
                row->high_rate = rate_to_limit(block, row->high - row->value, pass);
            } else {
                aim_lock(block, row, pass);
                row->high_rate = row->low_rate;
            }
        }
    }
}

// Sets a bounded row's `step` and bounds for the limit that is nearer, and returns where it can help. It cannot if its
// impulse is at a bound and would have to pass it.
KERNEL WideMask choose_side(MechanismRow *row, RowRole role, Wide impulse, Wide rate)
{
    Wide to_low = row->low_rate - rate, to_high = row->high_rate - rate;
    WideMask is_low = to_low + to_high > 0;
    row->step = wide_select(is_low, to_low, to_high);
    row->floor = role == ROLE_LIMIT ? wide_if(~is_low, row->least) : row->least;
    row->ceiling = role == ROLE_LIMIT ? wide_if(is_low, row->most) : row->most;
    return ~(((impulse == row->floor) & (row->step <= 0)) | ((impulse == row->ceiling) & (row->step >= 0)));
}

// Chooses the active ones among the bounded rows, and gives each the rate that it lacks as its `step`. Returns the
// lanes in which one became active.
static WideMask choose_active_rows(const MechanismBlock *block, uint32_t round, WideMask lanes, WideMask may_grow)
{
    WideMask grows = {0};
    joints_each (joint, block)
        for (uint32_t i = joint->equations; i < joint->layout.row_count; i++) {
            uint32_t index = joint->first_row + i;
            MechanismRow *row = &block->rows[index];
            RowRole role = joint->layout.rows[i].role;
            Wide impulse = block->impulses[index];
            Wide rate = row->rate + row->curvature + row->compliance * (impulse - row->rest_impulse);
            WideMask is_active = choose_side(row, role, impulse, rate) & (row->inverse_mass > 0);
            is_active = (is_active & may_grow) | (row->is_active & ~may_grow);
            if (round + 1 == MAX_ROUNDS && role != ROLE_LOCK)
                is_active = (WideMask){0};
            grows |= is_active & ~row->is_active;
            row->is_active = is_active;
            row->step = wide_if(is_active, row->step);
            Wide softness = role == ROLE_DRIVE ? row->compliance : softness_of(block, role, row);
            softness = wide_select(lanes, wide_select(is_active, softness, wide_splat(INACTIVE)), row->softness);
            if (any(softness != row->softness)) {
                row->softness = softness;
                block->header->factored_rows = minu(block->header->factored_rows, index);
                data_of(block, joint)->has_changed = true;
            }
        }
    return grows;
}

// Gives each equation the rate that it lacks as its `step`. Only the biased solve lets it yield.
static void measure_equations(const MechanismBlock *block, SolverPass pass)
{
    joints_each (joint, block)
        for (uint32_t index = joint->first_row; index < joint->first_row + joint->equations; index++) {
            MechanismRow *row = &block->rows[index];
            Wide rate =
                pass == PASS_BIASED ? row->rate + row->curvature + row->softness * block->impulses[index] : row->rate;
            row->step = wide_if(row->is_active, row->low_rate - rate);
        }
}

// The sum of the squares of the rates that the rows lack, in (m/s)².
static Wide measure_residual(const MechanismBlock *block)
{
    Wide residual = {0};
    joints_each (joint, block) {
        Wide size = data_of(block, joint)->size, linear = {0}, angular = {0};
        for (uint32_t i = 0; i < joint->layout.row_count; i++) {
            const MechanismRow *row = &block->rows[joint->first_row + i];
            Wide change = row->step;
            if (joint->layout.rows[i].role == ROLE_DRIVE)
                change *= row->inverse_mass * wide_inverse(row->inverse_mass + row->compliance);
            if (row_is_linear(&joint->layout, i))
                linear += change * change;
            else
                angular += change * change;
        }
        residual += linear + angular * (size * size / 4);
    }
    return residual;
}

// Makes the limits, or else the other bounded rows, inactive in the lanes where their steps would pass their bounds.
// Returns the lanes in which one did.
KERNEL WideMask block_rows(const MechanismBlock *block, bool of_limits, WideMask lanes)
{
    WideMask blocked = {0};
    joints_each (joint, block)
        for (uint32_t i = joint->equations; i < joint->layout.row_count; i++) {
            MechanismRow *row = &block->rows[joint->first_row + i];
            if ((joint->layout.rows[i].role == ROLE_LIMIT) != of_limits)
                continue;
            Wide wanted = block->impulses[joint->first_row + i] + row->step;
            WideMask passes = lanes & row->is_active & ((wanted < row->floor) | (wanted > row->ceiling));
            row->is_active &= ~passes;
            blocked |= passes;
        }
    return blocked;
}

// Turns the rows' steps into the changes that are made, and makes them. Returns the lanes in which a row met a bound.
//
// A weak brake that is solved as an equation asks for a huge impulse, which would also lift limits that must stay. So
// the limits are judged only by a solve in which all else kept within its bounds.
static WideMask take_steps(const MechanismBlock *block, WideMask lanes)
{
    WideMask blocked = block_rows(block, false, ALL_LANES);
    blocked |= block_rows(block, true, ~blocked);
    joints_each (joint, block)
        for (uint32_t i = 0; i < joint->layout.row_count; i++) {
            MechanismRow *row = &block->rows[joint->first_row + i];
            Wide *impulse = &block->impulses[joint->first_row + i], wanted = *impulse + row->step;
            WideMask moves = lanes & ~blocked & row->is_active;
            if (i >= joint->equations) {
                WideMask stops = lanes & ~row->is_active & (row->softness != INACTIVE);
                wanted = clamp(wanted, row->floor, row->ceiling);
                row->step = wide_select(stops, wanted - *impulse, row->step);
                moves |= stops;
            }
            row->step = wide_if(moves, row->step);
            *impulse = wide_select(moves, wanted + 0, *impulse);
        }
    apply_steps(block);
    return blocked & lanes;
}

// The first curvatures are for the velocities that the substep began with, changed as they were in the last one. Those
// that the warm start left do not meet the rows, and may be far off about a thin body's axis.
static void guess_curvatures(const MechanismBlock *block)
{
    for (MechanismBody *body = block->bodies; body < block->bodies + block->topology->body_count; body++)
        body->velocity = (WideMotion){wide3_add(body->initial.linear, body->kick.linear),
                                      wide3_add(body->initial.spin, body->kick.spin)};
    measure_rates(block, ALL_ROWS);
    measure_curvatures(block, ALL_LANES);
}

// Solves the lanes given, whose velocities are loaded, and returns the residual that an impact solve found.
static Wide solve_rows(const MechanismBlock *block, SolverPass pass, WideMask lanes)
{
    bool aims_at_pose = pass == PASS_BIASED && !block->topology->is_split;
    WideMask unsettled = lanes; // needs another round, whatever the rows say
    WideMask blocked = {0};     // the last round only took rows to their bounds
    WideMask stale = {0};
    Wide residual = {0};
    if (aims_at_pose)
        guess_curvatures(block);
    floor_velocities(block);
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        bool goes_on = any(unsettled);
        measure_rates(block, goes_on ? ALL_ROWS : BOUNDED_ROWS);
        if (any(stale))
            measure_curvatures(block, stale);
        lanes &=
            unsettled | choose_active_rows(block, round, lanes, round < EXPLORING_ROUNDS ? ~blocked : (WideMask){0});
        if (!any(lanes))
            break;
        if (!goes_on)
            measure_rates(block, EQUATIONS);
        measure_equations(block, pass);
        if (round == 0 && pass == PASS_IMPACT)
            residual = measure_residual(block);
        if (block->topology->has_loops)
            PER_SET(solve_matrix)(block, pass == PASS_BIASED);
        else
            PER_SET(solve_tree)(block);
        unsettled = blocked = take_steps(block, lanes);
        bool explores = aims_at_pose && round + 1 < MAX_AIMING_ROUNDS;
        if (explores && any(raise_tensions(block, lanes & ~blocked, block->header->first_share, TENSION_LEEWAY)))
            unsettled |= floor_inertias(block);
        floor_velocities(block);
        stale = explores ? lanes & ~blocked & find_stale(block) : (WideMask){0};
        unsettled |= stale;
        if (!any(unsettled) && !block->topology->has_bounds)
            break;
    }
    return residual;
}

// Gives the added inertia its velocity: that of its body, before this substep's forces unless they are yet to come.
static void set_references(const KernelData *data, const MechanismBlock *block, bool forces_have_acted)
{
    if (block->topology->is_split)
        return;
    for (uint32_t i = 0; i < block->topology->body_count; i++) {
        MechanismBody *body = &block->bodies[i];
        body->initial = load_motion(data->rows.velocities, body->slots);
        if (forces_have_acted && block->topology_bodies[i].is_movable) {
            WideMotion unforced = load_motion(data->rows.unforced, body->slots),
                       gain = load_motion(data->rows.gains, body->slots);
            body->initial = (WideMotion){wide3_sub(unforced.linear, gain.linear), wide3_sub(unforced.spin, gain.spin)};
        }
        unrolled_for (int k = 0; k < 6; k++)
            added_inertia_of(block, i)[k] = (Wide){0};
    }
    begin_flooring(block);
    if (forces_have_acted) {
        joints_each (joint, block) {
            data_of(block, joint)->tension *= TENSION_RETENTION;
            data_of(block, joint)->torsion *= TENSION_RETENTION;
        }
        raise_tensions(block, ALL_LANES, wide_splat(1), 1);
        set_responses(block);
    }
    refer_added_inertia(block);
}

// The lanes that touch something, and whose velocities are far from meeting their locked rows.
static WideMask find_upset(const MechanismBlock *block)
{
    if (!any(block->header->first_share == 1))
        return (WideMask){0};
    Wide worst = {0};
    measure_rates(block, ALL_ROWS);
    joints_each (joint, block) {
        Wide linear = {0}, angular = {0}, size = data_of(block, joint)->size;
        for (uint32_t i = 0; i < joint->layout.row_count && joint->layout.rows[i].role == ROLE_LOCK; i++) {
            Wide rate = block->rows[joint->first_row + i].rate;
            *(row_is_linear(&joint->layout, i) ? &linear : &angular) += rate * rate;
        }
        worst = wide_max(worst, linear / (size * size) + angular);
    }
    return (block->header->first_share == 1) & (wide_root(worst) * block->timing->substep > MAX_WARM_START_ERROR);
}

// After a violent substep the old impulses may not suit the new pose at all. The contacts come next, and must not
// answer the velocities that those give, so such a mechanism is solved at once.
static void warm_start(const KernelData *data, const MechanismBlock *block)
{
    set_references(data, block, true);
    for (uint32_t i = 0; i < block->topology->row_count; i++) {
        MechanismRow *row = &block->rows[i];
        row->step = block->impulses[i] =
            wide_if(row->inverse_mass > 0, block->impulses[i] * block->header->first_share);
    }
    load_velocities(data, block);
    apply_steps(block);
    floor_velocities(block);
    WideMask upset = block->topology->is_split ? (WideMask){0} : find_upset(block);
    if (any(upset)) {
        aim_rows(block, PASS_BIASED);
        solve_rows(block, PASS_BIASED, upset);
    }
    store_velocities(data, block, ALL_LANES);
}

// The second half of the substep's forces, in the lanes that take them in halves.
static void finish_kicks(const KernelData *data, const MechanismBlock *block)
{
    Wide halves = wide_if(block->header->first_share < 1, wide_splat(1));
    for (uint32_t i = 0; i < block->topology->body_count && !block->topology->is_split; i++) {
        MechanismBody *body = &block->bodies[i];
        WideMotion gain = load_motion(data->rows.gains, body->slots);
        body->unfloored.linear = wide3_add_scaled(body->unfloored.linear, gain.linear, halves);
        body->unfloored.spin = wide3_add_scaled(body->unfloored.spin, gain.spin, halves);
    }
}

void PER_SET(run_mechanisms)(const KernelData *data, SolverPass pass, uint32_t index)
{
    const MechanismBlock block = mechanism_block(data, index);
    if (pass == PASS_PREPARE) {
        prepare_mechanisms(data, index, &block);
        if (!block.topology->is_split)
            set_responses(&block);
    } else if (pass == PASS_WARM_START) {
        warm_start(data, &block);
    } else if (pass == PASS_STORE) {
        store_mechanisms(data, index, &block);
    } else {
        assert(pass == PASS_BIASED || pass == PASS_RELAX);
        load_velocities(data, &block);
        if (pass == PASS_RELAX) {
            for (MechanismBody *body = block.bodies;
                 body < block.bodies + block.topology->body_count && !block.topology->is_split; body++)
                body->kick = (WideMotion){wide3_sub(body->velocity.linear, body->initial.linear),
                                          wide3_sub(body->velocity.spin, body->initial.spin)};
            load_poses(&data->rows, &block);
            PER_SET(linearize_joints)(&block);
            finish_kicks(data, &block);
        }
        aim_rows(&block, pass);
        solve_rows(&block, pass, ALL_LANES);
        store_velocities(data, &block, ALL_LANES);
        if (pass == PASS_RELAX)
            count_impulses(&block);
    }
}

void PER_SET(iterate_mechanisms)(const KernelData *data, const Iteration *iteration, uint32_t index)
{
    const MechanismBlock block = mechanism_block(data, index);
    ImpulseHistory *histories = histories_of(data, index);
    uint32_t count = mechanism_impulse_count(block.topology);
    if (iteration->pass == PASS_SET_ASIDE || iteration->pass == PASS_TAKE_BACK) {
        if (iteration->pass == PASS_TAKE_BACK)
            count_impulses(&block);
        for (uint32_t i = 0; i < block.topology->row_count; i++)
            swap_aside(&block.impulses[i], &histories[i], iteration->pass);
        if (iteration->pass == PASS_SET_ASIDE) {
            set_references(data, &block, false);
            aim_rows(&block, PASS_IMPACT);
        }
        return;
    }
    IterationLanes lanes = lanes_of(data, iteration, index);
    for (uint32_t i = 0; i < count; i++)
        extrapolate(&block.impulses[i], &histories[i], &lanes);
    load_velocities(data, &block);
    *residuals_of(data, index) = solve_rows(&block, PASS_IMPACT, lanes.is_active);
    store_velocities(data, &block, lanes.is_active);
}
