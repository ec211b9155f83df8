// How a body turns in one substep.
#pragma once

#include "dynamics/solver/kernels/lanes.h"
#include "dynamics/solver/tuning.h"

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

// For a body whose inertia is the same about all axes, so that its angular velocity stays constant.
KERNEL WideQuat turn_steadily(WideQuat rotation, WideSymmetric inverse_root_inertia, Wide3 spin, float substep)
{
    Wide3 angular_velocity = wide_symmetric_apply(inverse_root_inertia, spin);
    return wide_quat_unit(wide_quat_multiply(cayley(angular_velocity, half_step(angular_velocity, substep)), rotation));
}

typedef struct {
    WideQuat rotation;
    Wide3 spin; // in the principal axes
} GyroscopicTurn;

// The implicit midpoint rule with a Cayley rotation keeps both the energy and the angular momentum of a free body (Simo
// and Wong, 1991).
KERNEL GyroscopicTurn turn_gyroscopically(WideQuat rotation, WideQuat to_principal, Wide3 inverse_root, Wide3 spin,
                                          float substep)
{
    WideMat3 axes = wide_quat_axes(wide_quat_multiply(rotation, to_principal));
    Wide3 before = wide_mat3_apply_transposed(axes, spin);
    Wide half = half_step(wide3_multiply(before, inverse_root), substep);
    Wide3 midway = midway_spin(before, inverse_root, half);
    WideQuat turn = cayley(wide_mat3_apply(axes, wide3_multiply(midway, inverse_root)), half);
    return (GyroscopicTurn){wide_quat_unit(wide_quat_multiply(turn, rotation)),
                            wide3_sub(wide3_add(midway, midway), before)};
}
