// Solving blocks of contacts. `kind` is a constant wherever these functions land, so each kind gets code of its own.
#include "dynamics/solver/kernels/contact_transfer.h"

size_t PER_SET(contact_block_size)(constraint_kind kind)
{
    size_t extras = kind == CONSTRAINT_COMPLIANT   ? sizeof(contact_extras)
                    : kind == CONSTRAINT_ONE_POINT ? 0
                                                   : sizeof(contact_twist);
    return sizeof(contact_block) + (size_t)points_of(kind) * sizeof(wide_contact_point) + extras;
}

KERNEL void roll_ends(constraint_motion *motion, const contact_rolling *rolling, wide3 on_b)
{
    spin_terms terms =
        terms_about(&(contact_geometry){.response_a = rolling->response_a, .response_b = rolling->response_b}, on_b);
    apply_angular_impulse(motion, terms, wide_splat(1));
}

KERNEL void apply_friction(constraint_motion *motion, const contact_block *block, wide first, wide second)
{
    apply_angular_impulse(motion, block->friction.terms[0], first);
    apply_angular_impulse(motion, block->friction.terms[1], second);
    apply_linear_impulse(motion, friction_impulse(block, first, second));
}

KERNEL void warm_contacts(constraint_motion *motion, contact_block *block, constraint_kind kind)
{
    wide total = {0};
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        apply_angular_impulse(motion, block->points[i].terms, block->points[i].impulse);
        total += block->points[i].impulse;
    }
    apply_linear_impulse(motion, wide3_scale(block->normal, total));
    apply_friction(motion, block, block->friction.impulses[0], block->friction.impulses[1]);
    const contact_extras *extras = extras_of(block, kind);
    if (kind != CONSTRAINT_ONE_POINT)
        apply_angular_impulse(motion, extras->twist.terms, extras->twist.impulse);
    if (kind == CONSTRAINT_COMPLIANT)
        roll_ends(motion, &extras->rolling, extras->rolling.impulse);
}

// A point that is still apart may close its gap and no more. One that overlaps is pushed out by a spring, at a speed
// that is limited; its force is not, so that it bears any load.
KERNEL wide push_step(const contact_block *block, const wide_contact_point *point, wide rate,
                      const substep_timing *timing)
{
    wide soft_mass = point->mass * timing->contacts.mass_scale;
    wide spring =
        -soft_mass * (point->separation * timing->contacts.rate) - point->impulse * timing->contacts.impulse_scale;
    return wide_select(point->separation > 0, -point->mass * (rate + point->separation * timing->inverse_substep),
                       wide_min(spring, soft_mass * block->push_speed) - soft_mass * rate);
}

// A point that is apart and carries nothing is left alone, so that a body keeps its speed until it really lands.
KERNEL wide relax_step(const wide_contact_point *point, wide rate, const substep_timing *timing)
{
    wide mass = wide_if((point->impulse > 0) | (point->separation <= 0), point->mass);
    return -mass * (rate + wide_positive(point->separation) * timing->inverse_substep);
}

// A penalty spring acts only where there is overlap, and is never relaxed.
KERNEL wide penalty_step(const contact_extras *extras, const wide_contact_point *point, wide rate, solver_pass pass,
                         float substep)
{
    if (pass == PASS_RELAX)
        return (wide){0};
    wide step =
        spring_step(extras->stiffness, extras->damping, point->mass, point->separation, rate, point->impulse, substep);
    return wide_select(point->separation < 0, step, -point->impulse);
}

// The points share a normal, so their linear impulse is tracked as one number and applied once.
KERNEL void solve_points(constraint_motion *motion, contact_block *block, constraint_kind kind, solver_pass pass,
                         const substep_timing *timing)
{
    const contact_extras *extras = extras_of(block, kind);
    wide closing = wide3_dot(block->normal, b_against_a(motion)), total = {0};
    wide linear = linear_coupling(&block->a, &block->b, block->normal, block->normal);
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        wide_contact_point *point = &block->points[i];
        wide rate = (i == 0 ? closing : closing + linear * total) + spin_rate(point->terms, &motion->a, &motion->b);
        wide step = pass == PASS_BIASED ? push_step(block, point, rate, timing) : relax_step(point, rate, timing);
        if (kind == CONSTRAINT_COMPLIANT)
            step = wide_select(extras->stiffness > 0, penalty_step(extras, point, rate, pass, timing->substep), step);
        step = wide_max(step, -point->impulse);
        point->impulse += step;
        total += step;
        apply_angular_impulse(motion, point->terms, step);
    }
    apply_linear_impulse(motion, wide3_scale(block->normal, total));
}

KERNEL void update_separations(const kernel_data *data, contact_block *block, constraint_kind kind)
{
    constraint_motion moved = load_constraint_motion(data->rows.moves, &block->a, &block->b);
    wide parted = wide3_dot(block->normal, b_against_a(&moved));
    unrolled_for (int i = 0; i < points_of(kind); i++) {
        wide_contact_point *point = &block->points[i];
        point->separation = point->first_separation + (parted + spin_rate(point->terms, &moved.a, &moved.b));
    }
}

// The factor that brings a length down to a limit.
KERNEL wide shrink(wide length_squared, wide limit)
{
    return wide_min(limit / wide_root(length_squared + 1e-36f), wide_splat(1));
}

// Sticking takes the exact impulse. Sliding steps with one mass for both tangents, or friction would settle on a
// direction that is not against the slip.
KERNEL void solve_friction(constraint_motion *motion, contact_block *block, wide limit)
{
    contact_friction *friction = &block->friction;
    wide3 relative = b_against_a(motion);
    wide slip_1 = wide3_dot(friction->tangent, relative) + spin_rate(friction->terms[0], &motion->a, &motion->b);
    wide slip_2 = wide3_dot(wide3_cross(block->normal, friction->tangent), relative) +
                  spin_rate(friction->terms[1], &motion->a, &motion->b);
    wide held_1 = friction->impulses[0], held_2 = friction->impulses[1];
    wide stick_1 = held_1 - (friction->mass_11 * slip_1 + friction->mass_12 * slip_2);
    wide stick_2 = held_2 - (friction->mass_12 * slip_1 + friction->mass_22 * slip_2);
    wide slide_1 = held_1 - friction->sliding_mass * slip_1, slide_2 = held_2 - friction->sliding_mass * slip_2;
    wide factor = shrink(slide_1 * slide_1 + slide_2 * slide_2, limit);
    wide_mask sticks = stick_1 * stick_1 + stick_2 * stick_2 < limit * limit;
    friction->impulses[0] = wide_select(sticks, stick_1, slide_1 * factor);
    friction->impulses[1] = wide_select(sticks, stick_2, slide_2 * factor);
    apply_friction(motion, block, friction->impulses[0] - held_1, friction->impulses[1] - held_2);
}

KERNEL void solve_twist(constraint_motion *motion, contact_twist *twist, wide limit)
{
    wide held = twist->impulse;
    twist->impulse = wide_within(held - twist->mass * spin_rate(twist->terms, &motion->a, &motion->b), limit);
    apply_angular_impulse(motion, twist->terms, twist->impulse - held);
}

KERNEL void solve_rolling(constraint_motion *motion, contact_rolling *rolling, wide pressure)
{
    wide3 relative = wide3_sub(wide_symmetric_apply(rolling->response_b, motion->b.spin),
                               wide_symmetric_apply(rolling->response_a, motion->a.spin));
    wide3 held = rolling->impulse, wanted = wide3_add_scaled(held, relative, -rolling->mass);
    rolling->impulse = wide3_scale(wanted, shrink(wide3_dot(wanted, wanted), rolling->arm * pressure));
    roll_ends(motion, rolling, wide3_sub(rolling->impulse, held));
}

KERNEL void solve_resistance(constraint_motion *motion, contact_block *block, constraint_kind kind)
{
    contact_extras *extras = extras_of(block, kind);
    wide pressure = {0}, leverage = {0};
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

KERNEL void solve_contacts(const kernel_data *data, contact_block *block, constraint_kind kind, solver_pass pass,
                           const substep_timing *timing)
{
    if (pass == PASS_RELAX)
        update_separations(data, block, kind);
    constraint_motion motion = load_constraint_motion(data->rows.velocities, &block->a, &block->b);
    if (pass == PASS_WARM_START)
        warm_contacts(&motion, block, kind);
    else
        solve_points(&motion, block, kind, pass, timing);
    if (pass == PASS_RELAX)
        solve_resistance(&motion, block, kind);
    store_constraint_motion(data->rows.velocities, &motion);
}

// Only a substep's last pass adds to the tick's impulse.
KERNEL void relax_contacts(const kernel_data *data, contact_block *block, constraint_kind kind, bool last,
                           const substep_timing *timing)
{
    wide before = block->total_impulse;
    solve_contacts(data, block, kind, PASS_RELAX, timing);
    if (!last)
        block->total_impulse = before;
}

KERNEL void run_kind(const kernel_data *data, solver_pass pass, uint32_t index, constraint_kind kind)
{
    contact_block *block = (contact_block *)(data->memory + data->blocks[index].memory);
    const substep_timing timing = data->substep_classes[data->blocks[index].substep_class];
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

void PER_SET(run_contacts)(const kernel_data *data, solver_pass pass, uint32_t block)
{
    constraint_kind kind = data->blocks[block].kind;
    if (kind == CONSTRAINT_ONE_POINT)
        run_kind(data, pass, block, CONSTRAINT_ONE_POINT);
    else if (kind == CONSTRAINT_TWO_POINTS)
        run_kind(data, pass, block, CONSTRAINT_TWO_POINTS);
    else if (kind == CONSTRAINT_FOUR_POINTS)
        run_kind(data, pass, block, CONSTRAINT_FOUR_POINTS);
    else
        run_kind(data, pass, block, CONSTRAINT_COMPLIANT);
}
