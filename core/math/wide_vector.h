// Vectors, rotations and symmetric matrices, one to a lane.
#pragma once

#include "math/wide.h"

typedef struct {
    Wide x, y, z;
} Wide3;

typedef struct {
    Wide3 vector;
    Wide w;
} WideQuat;

typedef struct {
    Wide3 x, y, z; // columns
} WideMat3;

typedef struct {
    Wide xx, yy, zz, xy, yz, zx;
} WideSymmetric;

KERNEL Wide3 wide3_from(const Wide *values)
{
    return (Wide3){values[0], values[1], values[2]};
}

KERNEL Wide3 wide3_axis(int axis)
{
    return (Wide3){wide_splat(axis == 0), wide_splat(axis == 1), wide_splat(axis == 2)};
}

KERNEL Wide3 wide3_add(Wide3 a, Wide3 b)
{
    return (Wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

KERNEL Wide3 wide3_sub(Wide3 a, Wide3 b)
{
    return (Wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

KERNEL Wide3 wide3_negate(Wide3 a)
{
    return (Wide3){-a.x, -a.y, -a.z};
}

KERNEL Wide3 wide3_scale(Wide3 a, Wide factor)
{
    return (Wide3){a.x * factor, a.y * factor, a.z * factor};
}

KERNEL Wide3 wide3_add_scaled(Wide3 a, Wide3 b, Wide factor)
{
    return wide3_add(a, wide3_scale(b, factor));
}

KERNEL Wide3 wide3_multiply(Wide3 a, Wide3 b)
{
    return (Wide3){a.x * b.x, a.y * b.y, a.z * b.z};
}

KERNEL Wide wide3_dot(Wide3 a, Wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

KERNEL Wide3 wide3_cross(Wide3 a, Wide3 b)
{
    return (Wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KERNEL Wide wide3_length(Wide3 a)
{
    return wide_root(wide3_dot(a, a));
}

// Zero where it has no direction.
KERNEL Wide3 wide3_unit(Wide3 a)
{
    return wide3_scale(a, wide_inverse(wide3_length(a)));
}

// Some unit vector at right angles to a unit vector, with no branch (Duff and others, 2017).
KERNEL Wide3 wide3_perpendicular(Wide3 n)
{
    Wide sign = wide_flip(wide_splat(1), n.z), factor = -1 / (sign + n.z);
    return (Wide3){1 + sign * n.x * n.x * factor, sign * n.x * n.y * factor, -sign * n.x};
}

KERNEL WideQuat wide_quat_from(const Wide *values)
{
    return (WideQuat){wide3_from(values), values[3]};
}

KERNEL WideQuat wide_quat_inverse(WideQuat q)
{
    return (WideQuat){wide3_negate(q.vector), q.w};
}

KERNEL WideQuat wide_quat_multiply(WideQuat a, WideQuat b)
{
    Wide3 scaled = wide3_add_scaled(wide3_scale(b.vector, a.w), a.vector, b.w);
    return (WideQuat){wide3_add(scaled, wide3_cross(a.vector, b.vector)), a.w * b.w - wide3_dot(a.vector, b.vector)};
}

KERNEL WideQuat wide_quat_unit(WideQuat q)
{
    Wide factor = 1 / wide_root(wide3_dot(q.vector, q.vector) + q.w * q.w);
    return (WideQuat){wide3_scale(q.vector, factor), q.w * factor};
}

KERNEL Wide3 wide_quat_rotate(WideQuat q, Wide3 v)
{
    Wide3 once = wide3_cross(q.vector, v), twice = wide3_add(once, once);
    return wide3_add(wide3_add_scaled(v, twice, q.w), wide3_cross(q.vector, twice));
}

KERNEL WideMat3 wide_quat_axes(WideQuat q)
{
    Wide3 v = q.vector, twice = wide3_add(v, v), squares = wide3_multiply(v, twice), real = wide3_scale(twice, q.w);
    Wide xy = v.x * twice.y, yz = v.y * twice.z, zx = v.z * twice.x;
    return (WideMat3){{1 - (squares.y + squares.z), xy + real.z, zx - real.y},
                      {xy - real.z, 1 - (squares.z + squares.x), yz + real.x},
                      {zx + real.y, yz - real.x, 1 - (squares.x + squares.y)}};
}

KERNEL Wide3 wide_mat3_apply(WideMat3 m, Wide3 v)
{
    return wide3_add_scaled(wide3_add_scaled(wide3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

KERNEL Wide3 wide_mat3_apply_transposed(WideMat3 m, Wide3 v)
{
    return (Wide3){wide3_dot(m.x, v), wide3_dot(m.y, v), wide3_dot(m.z, v)};
}

KERNEL WideSymmetric wide_symmetric_from(const Wide *values)
{
    return (WideSymmetric){values[0], values[1], values[2], values[3], values[4], values[5]};
}

KERNEL Wide3 wide_symmetric_apply(WideSymmetric m, Wide3 v)
{
    return (Wide3){m.xx * v.x + m.xy * v.y + m.zx * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
                   m.zx * v.x + m.yz * v.y + m.zz * v.z};
}

// The symmetric matrix with these values along these axes.
KERNEL WideSymmetric wide_symmetric_along(WideMat3 axes, Wide3 values)
{
    Wide3 x = {axes.x.x, axes.y.x, axes.z.x}, y = {axes.x.y, axes.y.y, axes.z.y}, z = {axes.x.z, axes.y.z, axes.z.z};
    Wide3 scaled_x = wide3_multiply(x, values), scaled_y = wide3_multiply(y, values),
          scaled_z = wide3_multiply(z, values);
    return (WideSymmetric){wide3_dot(scaled_x, x), wide3_dot(scaled_y, y), wide3_dot(scaled_z, z),
                           wide3_dot(scaled_x, y), wide3_dot(scaled_y, z), wide3_dot(scaled_z, x)};
}
