// Vectors, rotations, matrices and transforms in single precision, for offsets and velocities.
#pragma once

#include "math/scalar.h"

typedef struct {
    float x, y, z;
} vec3;

typedef struct {
    float x, y, z, w;
} quat;

typedef struct {
    vec3 x, y, z; // columns
} mat3;

typedef struct {
    vec3 position;
    quat rotation;
} transform;

static inline vec3 vec3_add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b)
{
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec3_negate(vec3 a)
{
    return (vec3){-a.x, -a.y, -a.z};
}

static inline vec3 vec3_scale(vec3 a, float factor)
{
    return (vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline vec3 vec3_add_scaled(vec3 a, vec3 b, float factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline vec3 vec3_multiply(vec3 a, vec3 b)
{
    return (vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline vec3 vec3_lerp(vec3 a, vec3 b, float fraction)
{
    return vec3_add_scaled(a, vec3_sub(b, a), fraction);
}

static inline vec3 vec3_min(vec3 a, vec3 b)
{
    return (vec3){minf(a.x, b.x), minf(a.y, b.y), minf(a.z, b.z)};
}

static inline vec3 vec3_max(vec3 a, vec3 b)
{
    return (vec3){maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z)};
}

static inline vec3 vec3_abs(vec3 a)
{
    return (vec3){fabsf(a.x), fabsf(a.y), fabsf(a.z)};
}

static inline vec3 vec3_splat(float value)
{
    return (vec3){value, value, value};
}

static inline vec3 vec3_axis(int axis)
{
    return (vec3){axis == 0, axis == 1, axis == 2};
}

static inline float vec3_at(vec3 a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline float vec3_smallest(vec3 a)
{
    return minf(minf(a.x, a.y), a.z);
}

static inline float vec3_largest(vec3 a)
{
    return maxf(maxf(a.x, a.y), a.z);
}

static inline int vec3_largest_axis(vec3 a)
{
    return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2;
}

static inline float vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vec3_length_squared(vec3 a)
{
    return vec3_dot(a, a);
}

static inline float vec3_length(vec3 a)
{
    return sqrtf(vec3_dot(a, a));
}

static inline float vec3_distance(vec3 a, vec3 b)
{
    return vec3_length(vec3_sub(a, b));
}

// The vector at unit length, or `fallback` if it has no direction.
static inline vec3 vec3_unit_or(vec3 a, vec3 fallback)
{
    float squared = vec3_dot(a, a);
    return squared > 1e-30f ? vec3_scale(a, 1 / sqrtf(squared)) : fallback;
}

static inline vec3 vec3_unit(vec3 a)
{
    return vec3_unit_or(a, (vec3){0, 1, 0});
}

// Some unit vector at right angles to a unit vector.
static inline vec3 vec3_perpendicular(vec3 a)
{
    return vec3_unit(fabsf(a.x) > 0.5f ? (vec3){a.y, -a.x, 0} : (vec3){0, a.z, -a.y});
}

static inline quat quat_identity(void)
{
    return (quat){0, 0, 0, 1};
}

static inline vec3 quat_vector(quat q)
{
    return (vec3){q.x, q.y, q.z};
}

static inline quat quat_inverse(quat q)
{
    return (quat){-q.x, -q.y, -q.z, q.w};
}

static inline float quat_dot(quat a, quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline quat quat_unit(quat q)
{
    float factor = 1 / sqrtf(quat_dot(q, q));
    return (quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// Turns by b, then by a.
static inline quat quat_multiply(quat a, quat b)
{
    return (quat){a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y), a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                  a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x), a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

static inline vec3 quat_rotate(quat q, vec3 v)
{
    vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}

static inline vec3 quat_unrotate(quat q, vec3 v)
{
    return quat_rotate(quat_inverse(q), v);
}

// Its columns are the turned axes.
static inline mat3 mat3_from_rotation(quat q)
{
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (mat3){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                  {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                  {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline mat3 mat3_diagonal(vec3 d)
{
    return (mat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

static inline vec3 mat3_column(mat3 m, int axis)
{
    return axis == 0 ? m.x : axis == 1 ? m.y : m.z;
}

static inline mat3 mat3_add(mat3 a, mat3 b)
{
    return (mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}

static inline mat3 mat3_scale(mat3 m, float factor)
{
    return (mat3){vec3_scale(m.x, factor), vec3_scale(m.y, factor), vec3_scale(m.z, factor)};
}

static inline mat3 mat3_transpose(mat3 m)
{
    return (mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline vec3 mat3_apply(mat3 m, vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline vec3 mat3_apply_transposed(mat3 m, vec3 v)
{
    return (vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}

static inline mat3 mat3_multiply(mat3 a, mat3 b)
{
    return (mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

static inline float mat3_determinant(mat3 m)
{
    return vec3_dot(m.x, vec3_cross(m.y, m.z));
}

// Zero if the matrix is singular.
static inline mat3 mat3_inverse(mat3 m)
{
    float determinant = mat3_determinant(m);
    mat3 cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    return mat3_scale(mat3_transpose(cofactors), determinant != 0 ? 1 / determinant : 0);
}

// Takes a point from the frame that the transform describes to the frame that it is given in.
static inline vec3 transform_apply(transform frame, vec3 point)
{
    return vec3_add(frame.position, quat_rotate(frame.rotation, point));
}

static inline vec3 transform_unapply(transform frame, vec3 point)
{
    return quat_unrotate(frame.rotation, vec3_sub(point, frame.position));
}

// b as seen from a.
static inline transform transform_relative(transform a, transform b)
{
    return (transform){transform_unapply(a, b.position), quat_multiply(quat_inverse(a.rotation), b.rotation)};
}
