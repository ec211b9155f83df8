// Integrating velocities and poses.
#include "dynamics/solver/kernels/lanes.h"

enum { WIDES_PER_BLOCK = ROW_FLOATS };

// Every float of a row is treated alike, so rows need no transposing. A contact's directions hold for the whole tick,
// so warm starting it again comes to repeating what all the links did to each body in the substep before.
void PER_SET(accelerate)(const body_rows *rows, bool repeat_impulses, uint32_t begin, uint32_t end)
{
    wide *velocities = (wide *)(rows->velocities + begin), *unforced = (wide *)(rows->unforced + begin);
    const wide *gains = (const wide *)(rows->gains + begin), *decays = (const wide *)(rows->decays + begin);
    for (uint32_t i = 0; i < (end - begin) / LANES * WIDES_PER_BLOCK; i++) {
        wide repeated = repeat_impulses ? velocities[i] - unforced[i] : (wide){0};
        unforced[i] = (velocities[i] + gains[i]) * decays[i];
        velocities[i] = unforced[i] + repeated;
    }
}

// Half a step, stretched as tan(x)/x so that the Cayley rotation below turns by the true angle.
KERNEL wide half_step(wide3 angular_velocity, float substep)
{
    wide squared = wide_min(wide3_dot(angular_velocity, angular_velocity) * (substep * substep / 4), wide_splat(100));
    return substep / 2 * (1 + squared * (1.0f / 3 + squared * (2.0f / 15 + squared * (17.0f / 315))));
}

KERNEL wide_quat cayley(wide3 angular_velocity, wide half)
{
    return (wide_quat){wide3_scale(angular_velocity, half), wide_splat(1)};
}

KERNEL void store_rotation(placement_row *rows, wide_row placement, wide_quat rotation)
{
    placement.at[0] = rotation.vector.x;
    placement.at[1] = rotation.vector.y;
    placement.at[2] = rotation.vector.z;
    placement.at[3] = rotation.w;
    rows_store(rows, adjacent_rows, placement);
}

KERNEL void turn_steadily(const body_rows *rows, uint32_t slot, float substep)
{
    wide_row placement = rows_load(rows->placements + slot, adjacent_rows);
    wide_row response = rows_load(rows->responses + slot, adjacent_rows);
    wide3 spin = load_motion(rows->velocities + slot, adjacent_rows).spin;
    wide3 angular_velocity = wide_symmetric_apply(wide_symmetric_from(response.at), spin);
    wide_quat turn = cayley(angular_velocity, half_step(angular_velocity, substep));
    store_rotation(rows->placements + slot, placement,
                   wide_quat_unit(wide_quat_multiply(turn, wide_quat_from(placement.at))));
}

// The spin halfway through a step of Euler's equations by the implicit midpoint rule, about the principal axes.
KERNEL wide3 midway_spin(wide3 spin, wide3 inverse_root, wide half)
{
    wide3 squares = wide3_multiply(inverse_root, inverse_root);
    wide3 inertia = {wide_inverse(squares.x), wide_inverse(squares.y), wide_inverse(squares.z)};
    // The iteration converges while a step turns by under a radian; a faster body precesses too slowly instead.
    wide speed = wide3_length(wide3_multiply(spin, inverse_root));
    wide factor = inverse_root.x * inverse_root.y * inverse_root.z * wide_min(half, 0.5f / (speed + FLT_MIN));
    wide3 coupling = wide3_scale((wide3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y}, factor);
    wide3 midway = spin;
    unrolled_for (int i = 0; i < 4; i++)
        midway = wide3_add(
            spin, wide3_multiply(coupling, (wide3){midway.y * midway.z, midway.z * midway.x, midway.x * midway.y}));
    return midway;
}

// The midpoint rule with a Cayley rotation keeps both the energy and the angular momentum of a free body (Simo and
// Wong, 1991).
KERNEL void tumble(const body_rows *rows, uint32_t slot, float substep)
{
    wide_row placement = rows_load(rows->placements + slot, adjacent_rows);
    wide_row principal = rows_load(rows->principals + slot, adjacent_rows);
    wide_motion velocity = load_motion(rows->velocities + slot, adjacent_rows);
    wide_motion unforced = load_motion(rows->unforced + slot, adjacent_rows);
    wide_quat rotation = wide_quat_from(placement.at), to_principal = wide_quat_from(principal.at);
    wide3 inverse_root = wide3_from(principal.at + 4);

    wide_mat3 axes = wide_quat_axes(wide_quat_multiply(rotation, to_principal));
    wide3 before = wide_mat3_apply_transposed(axes, velocity.spin);
    wide half = half_step(wide3_multiply(before, inverse_root), substep);
    wide3 midway = midway_spin(before, inverse_root, half);
    wide_quat turn = cayley(wide_mat3_apply(axes, wide3_multiply(midway, inverse_root)), half);
    rotation = wide_quat_unit(wide_quat_multiply(turn, rotation));
    axes = wide_quat_axes(wide_quat_multiply(rotation, to_principal));
    wide3 after = wide_mat3_apply(axes, wide3_sub(wide3_add(midway, midway), before));
    after = wide3_scale(wide3_unit(after), wide3_length(velocity.spin));

    unforced.spin = wide3_sub(after, wide3_sub(velocity.spin, unforced.spin));
    velocity.spin = after;
    wide_symmetric response = wide_symmetric_along(axes, inverse_root);
    store_motion(rows->velocities + slot, adjacent_rows, velocity);
    store_motion(rows->unforced + slot, adjacent_rows, unforced);
    store_rotation(rows->placements + slot, placement, rotation);
    rows_store(
        rows->responses + slot, adjacent_rows,
        (wide_row){{response.xx, response.yy, response.zz, response.xy, response.yz, response.zx, wide_splat(1)}});
}

void PER_SET(advance)(const body_rows *rows, float substep, bool gyroscopic, uint32_t begin, uint32_t end)
{
    for (uint32_t slot = begin; slot < end; slot += LANES) {
        unrolled_for (int i = 0; i < WIDES_PER_BLOCK; i++)
            ((wide *)(rows->moves + slot))[i] += ((const wide *)(rows->velocities + slot))[i] * substep;
        if (gyroscopic)
            tumble(rows, slot, substep);
        else
            turn_steadily(rows, slot, substep);
    }
}
