// Vectors, rotations and symmetric matrices, one to a lane.
#pragma once

#include "math/wide.h"

typedef struct {
    wide x, y, z;
} wide3;

typedef struct {
    wide3 vector;
    wide w;
} wide_quat;

typedef struct {
    wide3 x, y, z; // columns
} wide_mat3;

typedef struct {
    wide xx, yy, zz, xy, yz, zx;
} wide_symmetric;

KERNEL wide3 wide3_from(const wide *values)
{
    return (wide3){values[0], values[1], values[2]};
}

KERNEL wide3 wide3_axis(int axis)
{
    return (wide3){wide_splat(axis == 0), wide_splat(axis == 1), wide_splat(axis == 2)};
}

KERNEL wide3 wide3_add(wide3 a, wide3 b)
{
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

KERNEL wide3 wide3_sub(wide3 a, wide3 b)
{
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

KERNEL wide3 wide3_negate(wide3 a)
{
    return (wide3){-a.x, -a.y, -a.z};
}

KERNEL wide3 wide3_scale(wide3 a, wide factor)
{
    return (wide3){a.x * factor, a.y * factor, a.z * factor};
}

KERNEL wide3 wide3_add_scaled(wide3 a, wide3 b, wide factor)
{
    return wide3_add(a, wide3_scale(b, factor));
}

KERNEL wide3 wide3_multiply(wide3 a, wide3 b)
{
    return (wide3){a.x * b.x, a.y * b.y, a.z * b.z};
}

KERNEL wide wide3_dot(wide3 a, wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

KERNEL wide3 wide3_cross(wide3 a, wide3 b)
{
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KERNEL wide wide3_length(wide3 a)
{
    return wide_root(wide3_dot(a, a));
}

// Zero where it has no direction.
KERNEL wide3 wide3_unit(wide3 a)
{
    return wide3_scale(a, wide_inverse(wide3_length(a)));
}

// Some unit vector at right angles to a unit vector, with no branch (Duff and others, 2017).
KERNEL wide3 wide3_perpendicular(wide3 n)
{
    wide sign = wide_flip(wide_splat(1), n.z), factor = -1 / (sign + n.z);
    return (wide3){1 + sign * n.x * n.x * factor, sign * n.x * n.y * factor, -sign * n.x};
}

KERNEL wide_quat wide_quat_from(const wide *values)
{
    return (wide_quat){wide3_from(values), values[3]};
}

KERNEL wide_quat wide_quat_inverse(wide_quat q)
{
    return (wide_quat){wide3_negate(q.vector), q.w};
}

KERNEL wide_quat wide_quat_multiply(wide_quat a, wide_quat b)
{
    wide3 scaled = wide3_add_scaled(wide3_scale(b.vector, a.w), a.vector, b.w);
    return (wide_quat){wide3_add(scaled, wide3_cross(a.vector, b.vector)), a.w * b.w - wide3_dot(a.vector, b.vector)};
}

KERNEL wide_quat wide_quat_unit(wide_quat q)
{
    wide factor = 1 / wide_root(wide3_dot(q.vector, q.vector) + q.w * q.w);
    return (wide_quat){wide3_scale(q.vector, factor), q.w * factor};
}

KERNEL wide3 wide_quat_rotate(wide_quat q, wide3 v)
{
    wide3 once = wide3_cross(q.vector, v), twice = wide3_add(once, once);
    return wide3_add(wide3_add_scaled(v, twice, q.w), wide3_cross(q.vector, twice));
}

KERNEL wide_mat3 wide_quat_axes(wide_quat q)
{
    wide3 v = q.vector, twice = wide3_add(v, v), squares = wide3_multiply(v, twice), real = wide3_scale(twice, q.w);
    wide xy = v.x * twice.y, yz = v.y * twice.z, zx = v.z * twice.x;
    return (wide_mat3){{1 - (squares.y + squares.z), xy + real.z, zx - real.y},
                       {xy - real.z, 1 - (squares.z + squares.x), yz + real.x},
                       {zx + real.y, yz - real.x, 1 - (squares.x + squares.y)}};
}

KERNEL wide3 wide_mat3_apply(wide_mat3 m, wide3 v)
{
    return wide3_add_scaled(wide3_add_scaled(wide3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

KERNEL wide3 wide_mat3_apply_transposed(wide_mat3 m, wide3 v)
{
    return (wide3){wide3_dot(m.x, v), wide3_dot(m.y, v), wide3_dot(m.z, v)};
}

KERNEL wide_symmetric wide_symmetric_from(const wide *values)
{
    return (wide_symmetric){values[0], values[1], values[2], values[3], values[4], values[5]};
}

KERNEL wide3 wide_symmetric_apply(wide_symmetric m, wide3 v)
{
    return (wide3){m.xx * v.x + m.xy * v.y + m.zx * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
                   m.zx * v.x + m.yz * v.y + m.zz * v.z};
}

// The symmetric matrix with these values along these axes.
KERNEL wide_symmetric wide_symmetric_along(wide_mat3 axes, wide3 values)
{
    wide3 x = {axes.x.x, axes.y.x, axes.z.x}, y = {axes.x.y, axes.y.y, axes.z.y}, z = {axes.x.z, axes.y.z, axes.z.z};
    wide3 scaled_x = wide3_multiply(x, values), scaled_y = wide3_multiply(y, values),
          scaled_z = wide3_multiply(z, values);
    return (wide_symmetric){wide3_dot(scaled_x, x), wide3_dot(scaled_y, y), wide3_dot(scaled_z, z),
                            wide3_dot(scaled_x, y), wide3_dot(scaled_y, z), wide3_dot(scaled_z, x)};
}
