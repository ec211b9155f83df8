// Integrates velocities and poses, a block of lanes at a time.
#include "dynamics/solver/kernels/rotation.h"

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

KERNEL void store_rotation(PlacementRow *rows, WideRow placement, WideQuat rotation)
{
    placement.at[0] = rotation.vector.x;
    placement.at[1] = rotation.vector.y;
    placement.at[2] = rotation.vector.z;
    placement.at[3] = rotation.w;
    rows_store(rows, adjacent_rows, placement);
}

KERNEL void rotate_steadily(const BodyRows *rows, uint32_t slot, float substep)
{
    WideRow placement = rows_load(rows->placements + slot, adjacent_rows);
    WideRow inverse_root_inertia = rows_load(rows->inverse_root_inertias + slot, adjacent_rows);
    Wide3 spin = load_motion(rows->velocities + slot, adjacent_rows).spin;
    store_rotation(
        rows->placements + slot, placement,
        turn_steadily(wide_quat_from(placement.at), wide_symmetric_from(inverse_root_inertia.at), spin, substep));
}

// The spin is scaled back to its old length, which removes the error of the iteration from the energy.
KERNEL void rotate_gyroscopic(const BodyRows *rows, uint32_t slot, float substep)
{
    WideRow placement = rows_load(rows->placements + slot, adjacent_rows);
    WideRow principal = rows_load(rows->principals + slot, adjacent_rows);
    WideMotion velocity = load_motion(rows->velocities + slot, adjacent_rows);
    WideMotion unforced = load_motion(rows->unforced + slot, adjacent_rows);
    WideQuat to_principal = wide_quat_from(principal.at);
    Wide3 inverse_root = wide3_from(principal.at + 4);

    GyroscopicTurn turn =
        turn_gyroscopically(wide_quat_from(placement.at), to_principal, inverse_root, velocity.spin, substep);
    WideMat3 axes = wide_quat_axes(wide_quat_multiply(turn.rotation, to_principal));
    Wide3 after = wide3_scale(wide3_unit(wide_mat3_apply(axes, turn.spin)), wide3_length(velocity.spin));

    unforced.spin = wide3_sub(after, wide3_sub(velocity.spin, unforced.spin));
    velocity.spin = after;
    WideSymmetric inverse_root_inertia = wide_symmetric_along(axes, inverse_root);
    store_motion(rows->velocities + slot, adjacent_rows, velocity);
    store_motion(rows->unforced + slot, adjacent_rows, unforced);
    store_rotation(rows->placements + slot, placement, turn.rotation);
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
