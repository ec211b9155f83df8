// Vectors, rotations, matrices and poses in double precision, for world positions and exact geometry.
#pragma once

#include "carom/types.h"
#include "math/vector.h"

typedef carom_vector Dvec3;
typedef carom_rotation Dquat;
typedef carom_pose Pose;

typedef struct {
    Dvec3 x, y, z; // columns
} Dmat3;

static inline Dvec3 widen(Vec3 v)
{
    return (Dvec3){v.x, v.y, v.z};
}

static inline Vec3 narrow(Dvec3 v)
{
    return (Vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline Dquat widen_rotation(Quat q)
{
    return (Dquat){q.x, q.y, q.z, q.w};
}

static inline Quat narrow_rotation(Dquat q)
{
    return (Quat){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
}

static inline Pose widen_transform(Transform t)
{
    return (Pose){widen(t.position), widen_rotation(t.rotation)};
}

static inline Transform narrow_pose(Pose p)
{
    return (Transform){narrow(p.position), narrow_rotation(p.rotation)};
}

static inline Dvec3 dvec3_add(Dvec3 a, Dvec3 b)
{
    return (Dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Dvec3 dvec3_sub(Dvec3 a, Dvec3 b)
{
    return (Dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Dvec3 dvec3_negate(Dvec3 a)
{
    return (Dvec3){-a.x, -a.y, -a.z};
}

static inline Dvec3 dvec3_scale(Dvec3 a, double factor)
{
    return (Dvec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline Dvec3 dvec3_add_scaled(Dvec3 a, Dvec3 b, double factor)
{
    return dvec3_add(a, dvec3_scale(b, factor));
}

static inline Dvec3 dvec3_multiply(Dvec3 a, Dvec3 b)
{
    return (Dvec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline Dvec3 dvec3_lerp(Dvec3 a, Dvec3 b, double fraction)
{
    return dvec3_add_scaled(a, dvec3_sub(b, a), fraction);
}

static inline Dvec3 dvec3_min(Dvec3 a, Dvec3 b)
{
    return (Dvec3){mind(a.x, b.x), mind(a.y, b.y), mind(a.z, b.z)};
}

static inline Dvec3 dvec3_max(Dvec3 a, Dvec3 b)
{
    return (Dvec3){maxd(a.x, b.x), maxd(a.y, b.y), maxd(a.z, b.z)};
}

static inline Dvec3 dvec3_abs(Dvec3 a)
{
    return (Dvec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline Dvec3 dvec3_splat(double value)
{
    return (Dvec3){value, value, value};
}

static inline Dvec3 dvec3_axis(int axis)
{
    assert(axis >= 0 && axis < 3);
    return (Dvec3){axis == 0, axis == 1, axis == 2};
}

static inline double dvec3_at(Dvec3 a, int axis)
{
    assert(axis >= 0 && axis < 3);
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline double dvec3_smallest(Dvec3 a)
{
    return mind(mind(a.x, a.y), a.z);
}

static inline double dvec3_largest(Dvec3 a)
{
    return maxd(maxd(a.x, a.y), a.z);
}

// The widest gap between two boxes along any axis; not positive if they meet.
static inline double gap_between_boxes(Dvec3 a_low, Dvec3 a_high, Dvec3 b_low, Dvec3 b_high)
{
    return dvec3_largest(dvec3_max(dvec3_sub(a_low, b_high), dvec3_sub(b_low, a_high)));
}

static inline int dvec3_largest_axis(Dvec3 a)
{
    return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2;
}

static inline double dvec3_dot(Dvec3 a, Dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Dvec3 dvec3_cross(Dvec3 a, Dvec3 b)
{
    return (Dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dvec3_length_squared(Dvec3 a)
{
    return dvec3_dot(a, a);
}

static inline double dvec3_length(Dvec3 a)
{
    return sqrt(dvec3_dot(a, a));
}

static inline double dvec3_distance(Dvec3 a, Dvec3 b)
{
    return dvec3_length(dvec3_sub(a, b));
}

// The vector at unit length, or `fallback` if it has no direction.
static inline Dvec3 dvec3_unit_or(Dvec3 a, Dvec3 fallback)
{
    double squared = dvec3_dot(a, a);
    return squared > 1e-280 ? dvec3_scale(a, 1 / sqrt(squared)) : fallback;
}

static inline Dvec3 dvec3_unit(Dvec3 a)
{
    return dvec3_unit_or(a, (Dvec3){0, 1, 0});
}

// Some unit vector at right angles to a unit vector.
static inline Dvec3 dvec3_perpendicular(Dvec3 a)
{
    return dvec3_unit(fabs(a.x) > 0.5 ? (Dvec3){a.y, -a.x, 0} : (Dvec3){0, a.z, -a.y});
}

static inline Dquat dquat_identity(void)
{
    return (Dquat){0, 0, 0, 1};
}

static inline Dvec3 dquat_vector(Dquat q)
{
    return (Dvec3){q.x, q.y, q.z};
}

static inline Dquat dquat_inverse(Dquat q)
{
    return (Dquat){-q.x, -q.y, -q.z, q.w};
}

static inline double dquat_dot(Dquat a, Dquat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline Dquat dquat_unit(Dquat q)
{
    double factor = 1 / sqrt(dquat_dot(q, q));
    return (Dquat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// The rotation by b, and then by a.
static inline Dquat dquat_multiply(Dquat a, Dquat b)
{
    return (Dquat){a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y), a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                   a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x), a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

static inline Dvec3 dquat_rotate(Dquat q, Dvec3 v)
{
    Dvec3 twice = dvec3_scale(dvec3_cross(dquat_vector(q), v), 2);
    return dvec3_add(dvec3_add_scaled(v, twice, q.w), dvec3_cross(dquat_vector(q), twice));
}

static inline Dvec3 dquat_unrotate(Dquat q, Dvec3 v)
{
    return dquat_rotate(dquat_inverse(q), v);
}

// Its columns are the rotated axes.
static inline Dmat3 dmat3_from_rotation(Dquat q)
{
    double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (Dmat3){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                   {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                   {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline Dmat3 dmat3_diagonal(Dvec3 d)
{
    return (Dmat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

// a·bᵀ
static inline Dmat3 dmat3_outer(Dvec3 a, Dvec3 b)
{
    return (Dmat3){dvec3_scale(a, b.x), dvec3_scale(a, b.y), dvec3_scale(a, b.z)};
}

static inline Dvec3 dmat3_column(Dmat3 m, int axis)
{
    assert(axis >= 0 && axis < 3);
    return axis == 0 ? m.x : axis == 1 ? m.y : m.z;
}

static inline Dmat3 dmat3_add(Dmat3 a, Dmat3 b)
{
    return (Dmat3){dvec3_add(a.x, b.x), dvec3_add(a.y, b.y), dvec3_add(a.z, b.z)};
}

static inline Dmat3 dmat3_scale(Dmat3 m, double factor)
{
    return (Dmat3){dvec3_scale(m.x, factor), dvec3_scale(m.y, factor), dvec3_scale(m.z, factor)};
}

static inline Dmat3 dmat3_transpose(Dmat3 m)
{
    return (Dmat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline Dvec3 dmat3_apply(Dmat3 m, Dvec3 v)
{
    return dvec3_add_scaled(dvec3_add_scaled(dvec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline Dvec3 dmat3_apply_transposed(Dmat3 m, Dvec3 v)
{
    return (Dvec3){dvec3_dot(m.x, v), dvec3_dot(m.y, v), dvec3_dot(m.z, v)};
}

static inline Dmat3 dmat3_multiply(Dmat3 a, Dmat3 b)
{
    return (Dmat3){dmat3_apply(a, b.x), dmat3_apply(a, b.y), dmat3_apply(a, b.z)};
}

static inline double dmat3_determinant(Dmat3 m)
{
    return dvec3_dot(m.x, dvec3_cross(m.y, m.z));
}

// Zero if the matrix is singular.
static inline Dmat3 dmat3_inverse(Dmat3 m)
{
    double determinant = dmat3_determinant(m);
    Dmat3 cofactors = {dvec3_cross(m.y, m.z), dvec3_cross(m.z, m.x), dvec3_cross(m.x, m.y)};
    return dmat3_scale(dmat3_transpose(cofactors), determinant != 0 ? 1 / determinant : 0);
}

// Takes a point from the frame that the pose describes to the frame that it is given in.
static inline Dvec3 pose_apply(Pose frame, Dvec3 point)
{
    return dvec3_add(frame.position, dquat_rotate(frame.rotation, point));
}

static inline Dvec3 pose_unapply(Pose frame, Dvec3 point)
{
    return dquat_unrotate(frame.rotation, dvec3_sub(point, frame.position));
}

static inline Pose pose_identity(void)
{
    return (Pose){{0, 0, 0}, {0, 0, 0, 1}};
}

static inline Pose pose_multiply(Pose parent, Pose child)
{
    return (Pose){pose_apply(parent, child.position), dquat_multiply(parent.rotation, child.rotation)};
}

// b in a's frame.
static inline Pose pose_relative(Pose a, Pose b)
{
    return (Pose){pose_unapply(a, b.position), dquat_multiply(dquat_inverse(a.rotation), b.rotation)};
}
