// Vectors, rotations, matrices and transforms in single precision, for offsets and velocities.
#pragma once

#include "math/scalar.h"

typedef struct {
    float x, y, z;
} Vec3;

typedef struct {
    float x, y, z, w;
} Quat;

typedef struct {
    Vec3 x, y, z; // columns
} Mat3;

typedef struct {
    Vec3 position;
    Quat rotation;
} Transform;

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_negate(Vec3 a)
{
    return (Vec3){-a.x, -a.y, -a.z};
}

static inline Vec3 vec3_scale(Vec3 a, float factor)
{
    return (Vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, float factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

static inline Vec3 vec3_multiply(Vec3 a, Vec3 b)
{
    return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, float fraction)
{
    return vec3_add_scaled(a, vec3_sub(b, a), fraction);
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b)
{
    return (Vec3){minf(a.x, b.x), minf(a.y, b.y), minf(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b)
{
    return (Vec3){maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z)};
}

static inline Vec3 vec3_abs(Vec3 a)
{
    return (Vec3){fabsf(a.x), fabsf(a.y), fabsf(a.z)};
}

static inline Vec3 vec3_splat(float value)
{
    return (Vec3){value, value, value};
}

static inline Vec3 vec3_axis(int axis)
{
    assert(axis >= 0 && axis < 3);
    return (Vec3){axis == 0, axis == 1, axis == 2};
}

static inline float vec3_at(Vec3 a, int axis)
{
    assert(axis >= 0 && axis < 3);
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline float vec3_smallest(Vec3 a)
{
    return minf(minf(a.x, a.y), a.z);
}

static inline float vec3_largest(Vec3 a)
{
    return maxf(maxf(a.x, a.y), a.z);
}

static inline int vec3_largest_axis(Vec3 a)
{
    return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2;
}

static inline float vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float vec3_length_squared(Vec3 a)
{
    return vec3_dot(a, a);
}

static inline float vec3_length(Vec3 a)
{
    return sqrtf(vec3_dot(a, a));
}

static inline float vec3_distance(Vec3 a, Vec3 b)
{
    return vec3_length(vec3_sub(a, b));
}

// For assertions. The tolerance allows for a few rotations by quaternions that are themselves rounded.
static inline bool vec3_is_unit(Vec3 a)
{
    return fabsf(vec3_dot(a, a) - 1) < 1e-2f;
}

// The vector at unit length, or `fallback` if it has no direction.
static inline Vec3 vec3_unit_or(Vec3 a, Vec3 fallback)
{
    float squared = vec3_dot(a, a);
    return squared > 1e-30f ? vec3_scale(a, 1 / sqrtf(squared)) : fallback;
}

static inline Vec3 vec3_unit(Vec3 a)
{
    return vec3_unit_or(a, (Vec3){0, 1, 0});
}

// Some unit vector at right angles to a unit vector.
static inline Vec3 vec3_perpendicular(Vec3 a)
{
    return vec3_unit(fabsf(a.x) > 0.5f ? (Vec3){a.y, -a.x, 0} : (Vec3){0, a.z, -a.y});
}

static inline Quat quat_identity(void)
{
    return (Quat){0, 0, 0, 1};
}

static inline Vec3 quat_vector(Quat q)
{
    return (Vec3){q.x, q.y, q.z};
}

static inline Quat quat_inverse(Quat q)
{
    return (Quat){-q.x, -q.y, -q.z, q.w};
}

static inline float quat_dot(Quat a, Quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline Quat quat_unit(Quat q)
{
    float factor = 1 / sqrtf(quat_dot(q, q));
    return (Quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// The rotation by b, and then by a.
static inline Quat quat_multiply(Quat a, Quat b)
{
    return (Quat){a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y), a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                  a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x), a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

static inline Vec3 quat_rotate(Quat q, Vec3 v)
{
    Vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}

static inline Vec3 quat_unrotate(Quat q, Vec3 v)
{
    return quat_rotate(quat_inverse(q), v);
}

// Its columns are the rotated axes.
static inline Mat3 mat3_from_rotation(Quat q)
{
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (Mat3){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                  {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                  {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline Mat3 mat3_diagonal(Vec3 d)
{
    return (Mat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

static inline Vec3 mat3_column(Mat3 m, int axis)
{
    assert(axis >= 0 && axis < 3);
    return axis == 0 ? m.x : axis == 1 ? m.y : m.z;
}

static inline Mat3 mat3_add(Mat3 a, Mat3 b)
{
    return (Mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}

static inline Mat3 mat3_scale(Mat3 m, float factor)
{
    return (Mat3){vec3_scale(m.x, factor), vec3_scale(m.y, factor), vec3_scale(m.z, factor)};
}

static inline Mat3 mat3_transpose(Mat3 m)
{
    return (Mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline Vec3 mat3_apply(Mat3 m, Vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline Vec3 mat3_apply_transposed(Mat3 m, Vec3 v)
{
    return (Vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}

static inline Mat3 mat3_multiply(Mat3 a, Mat3 b)
{
    return (Mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

static inline float mat3_determinant(Mat3 m)
{
    return vec3_dot(m.x, vec3_cross(m.y, m.z));
}

// Zero if the matrix is singular.
static inline Mat3 mat3_inverse(Mat3 m)
{
    float determinant = mat3_determinant(m);
    Mat3 cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    return mat3_scale(mat3_transpose(cofactors), determinant != 0 ? 1 / determinant : 0);
}

// Takes a point from the frame that the transform describes to the frame that it is given in.
static inline Vec3 transform_apply(Transform frame, Vec3 point)
{
    return vec3_add(frame.position, quat_rotate(frame.rotation, point));
}

static inline Vec3 transform_unapply(Transform frame, Vec3 point)
{
    return quat_unrotate(frame.rotation, vec3_sub(point, frame.position));
}

// b in a's frame.
static inline Transform transform_relative(Transform a, Transform b)
{
    return (Transform){transform_unapply(a, b.position), quat_multiply(quat_inverse(a.rotation), b.rotation)};
}
