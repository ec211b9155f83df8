// Integrates velocities and poses, a block of lanes at a time.
#include "dynamics/solver/kernels/lanes.h"
#include "dynamics/solver/tuning.h"

enum { WIDES_PER_BLOCK = ROW_FLOATS };

// v = (v + gain) decay. Every float of a row is treated alike, so the rows need no transposing.
//
// A contact's Jacobian is constant through the tick. So warm starting all contacts again comes to adding the change
// that they made to each body in the last substep, which `repeat_impulses` does with no pass over them.
void PER_SET(integrate_velocities)(const BodyRows *rows, bool repeat_impulses, uint32_t begin, uint32_t end)
{
    assert(begin % LANES == 0 && end % LANES == 0);
    Wide *velocities = (Wide *)(rows->velocities + begin), *unforced = (Wide *)(rows->unforced + begin);
    const Wide *gains = (const Wide *)(rows->gains + begin), *decays = (const Wide *)(rows->decays + begin);
    for (uint32_t i = 0; i < (end - begin) / LANES * WIDES_PER_BLOCK; i++) {
        Wide repeated = repeat_impulses ? velocities[i] - unforced[i] : (Wide){0};
        unforced[i] = (velocities[i] + gains[i]) * decays[i];
        velocities[i] = unforced[i] + repeated;
    }
}

// The quaternion (k w, 1), normalised, turns by 2 atan(k |w|). So k = (h/2) tan(x)/x, with x = |w| h/2, makes it turn
// by exactly |w| h. This returns that k, from the Taylor series of tan(x)/x.
KERNEL Wide half_step(Wide3 angular_velocity, float substep)
{
    Wide squared = wide_min(wide3_dot(angular_velocity, angular_velocity) * (substep * substep / 4), wide_splat(100));
    return substep / 2 * (1 + squared * (1.0f / 3 + squared * (2.0f / 15 + squared * (17.0f / 315))));
}

KERNEL WideQuat cayley(Wide3 angular_velocity, Wide half)
{
    return (WideQuat){wide3_scale(angular_velocity, half), wide_splat(1)};
}

KERNEL void store_rotation(PlacementRow *rows, WideRow placement, WideQuat rotation)
{
    placement.at[0] = rotation.vector.x;
    placement.at[1] = rotation.vector.y;
    placement.at[2] = rotation.vector.z;
    placement.at[3] = rotation.w;
    rows_store(rows, adjacent_rows, placement);
}

// For a body whose inertia is the same about all axes, so that its angular velocity stays constant.
KERNEL void rotate_steadily(const BodyRows *rows, uint32_t slot, float substep)
{
    WideRow placement = rows_load(rows->placements + slot, adjacent_rows);
    WideRow inverse_root_inertia = rows_load(rows->inverse_root_inertias + slot, adjacent_rows);
    Wide3 spin = load_motion(rows->velocities + slot, adjacent_rows).spin;
    Wide3 angular_velocity = wide_symmetric_apply(wide_symmetric_from(inverse_root_inertia.at), spin);
    WideQuat turn = cayley(angular_velocity, half_step(angular_velocity, substep));
    store_rotation(rows->placements + slot, placement,
                   wide_quat_unit(wide_quat_multiply(turn, wide_quat_from(placement.at))));
}

// Euler's equations in the principal axes, in terms of the spin, are ṡ₁ = (I₂ - I₃) s₂ s₃ / √(I₁ I₂ I₃), and so on
// cyclically. This solves the implicit midpoint rule m = s + (h/2) ṡ(m) for m, by fixed-point iteration.
KERNEL Wide3 midway_spin(Wide3 spin, Wide3 inverse_root, Wide half)
{
    Wide3 squares = wide3_multiply(inverse_root, inverse_root);
    Wide3 inertia = {wide_inverse(squares.x), wide_inverse(squares.y), wide_inverse(squares.z)};
    // The iteration converges while a step turns by under a radian; a faster body precesses too slowly instead.
    Wide speed = wide3_length(wide3_multiply(spin, inverse_root));
    Wide factor = inverse_root.x * inverse_root.y * inverse_root.z * wide_min(half, 0.5f / (speed + FLT_MIN));
    Wide3 coupling = wide3_scale((Wide3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y}, factor);
    Wide3 midway = spin;
    unrolled_for (int i = 0; i < MIDPOINT_ITERATIONS; i++)
        midway = wide3_add(
            spin, wide3_multiply(coupling, (Wide3){midway.y * midway.z, midway.z * midway.x, midway.x * midway.y}));
    return midway;
}

// The implicit midpoint rule with a Cayley rotation keeps both the energy and the angular momentum of a free body (Simo
// and Wong, 1991). The spin is then scaled back to its old length, which removes the error of the iteration from the
// energy.
KERNEL void rotate_gyroscopic(const BodyRows *rows, uint32_t slot, float substep)
{
    WideRow placement = rows_load(rows->placements + slot, adjacent_rows);
    WideRow principal = rows_load(rows->principals + slot, adjacent_rows);
    WideMotion velocity = load_motion(rows->velocities + slot, adjacent_rows);
    WideMotion unforced = load_motion(rows->unforced + slot, adjacent_rows);
    WideQuat rotation = wide_quat_from(placement.at), to_principal = wide_quat_from(principal.at);
    Wide3 inverse_root = wide3_from(principal.at + 4);

    WideMat3 axes = wide_quat_axes(wide_quat_multiply(rotation, to_principal));
    Wide3 before = wide_mat3_apply_transposed(axes, velocity.spin);
    Wide half = half_step(wide3_multiply(before, inverse_root), substep);
    Wide3 midway = midway_spin(before, inverse_root, half);
    WideQuat turn = cayley(wide_mat3_apply(axes, wide3_multiply(midway, inverse_root)), half);
    rotation = wide_quat_unit(wide_quat_multiply(turn, rotation));
    axes = wide_quat_axes(wide_quat_multiply(rotation, to_principal));
    Wide3 after = wide_mat3_apply(axes, wide3_sub(wide3_add(midway, midway), before));
    after = wide3_scale(wide3_unit(after), wide3_length(velocity.spin));

    unforced.spin = wide3_sub(after, wide3_sub(velocity.spin, unforced.spin));
    velocity.spin = after;
    WideSymmetric inverse_root_inertia = wide_symmetric_along(axes, inverse_root);
    store_motion(rows->velocities + slot, adjacent_rows, velocity);
    store_motion(rows->unforced + slot, adjacent_rows, unforced);
    store_rotation(rows->placements + slot, placement, rotation);
    rows_store(rows->inverse_root_inertias + slot, adjacent_rows,
               (WideRow){{inverse_root_inertia.xx, inverse_root_inertia.yy, inverse_root_inertia.zz,
                          inverse_root_inertia.xy, inverse_root_inertia.yz, inverse_root_inertia.zx, wide_splat(1)}});
}

void PER_SET(integrate_positions)(const BodyRows *rows, float substep, bool gyroscopic, uint32_t begin, uint32_t end)
{
    assert(begin % LANES == 0 && end % LANES == 0);
    for (uint32_t slot = begin; slot < end; slot += LANES) {
        unrolled_for (int i = 0; i < WIDES_PER_BLOCK; i++)
            ((Wide *)(rows->moves + slot))[i] += ((const Wide *)(rows->velocities + slot))[i] * substep;
        if (gyroscopic)
            rotate_gyroscopic(rows, slot, substep);
        else
            rotate_steadily(rows, slot, substep);
    }
}
