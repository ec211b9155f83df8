// Vectors, rotations, matrices and poses in double precision, for world positions and exact geometry.
#pragma once

#include "carom/types.h"
#include "math/vector.h"

typedef carom_vector dvec3;
typedef carom_rotation dquat;
typedef carom_pose pose;

typedef struct {
    dvec3 x, y, z; // columns
} dmat3;

static inline dvec3 widen(vec3 v)
{
    return (dvec3){v.x, v.y, v.z};
}

static inline vec3 narrow(dvec3 v)
{
    return (vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline dquat widen_rotation(quat q)
{
    return (dquat){q.x, q.y, q.z, q.w};
}

static inline quat narrow_rotation(dquat q)
{
    return (quat){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
}

static inline pose widen_transform(transform t)
{
    return (pose){widen(t.position), widen_rotation(t.rotation)};
}

static inline transform narrow_pose(pose p)
{
    return (transform){narrow(p.position), narrow_rotation(p.rotation)};
}

static inline dvec3 dvec3_add(dvec3 a, dvec3 b)
{
    return (dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline dvec3 dvec3_sub(dvec3 a, dvec3 b)
{
    return (dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline dvec3 dvec3_negate(dvec3 a)
{
    return (dvec3){-a.x, -a.y, -a.z};
}

static inline dvec3 dvec3_scale(dvec3 a, double factor)
{
    return (dvec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline dvec3 dvec3_add_scaled(dvec3 a, dvec3 b, double factor)
{
    return dvec3_add(a, dvec3_scale(b, factor));
}

static inline dvec3 dvec3_multiply(dvec3 a, dvec3 b)
{
    return (dvec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline dvec3 dvec3_lerp(dvec3 a, dvec3 b, double fraction)
{
    return dvec3_add_scaled(a, dvec3_sub(b, a), fraction);
}

static inline dvec3 dvec3_min(dvec3 a, dvec3 b)
{
    return (dvec3){mind(a.x, b.x), mind(a.y, b.y), mind(a.z, b.z)};
}

static inline dvec3 dvec3_max(dvec3 a, dvec3 b)
{
    return (dvec3){maxd(a.x, b.x), maxd(a.y, b.y), maxd(a.z, b.z)};
}

static inline dvec3 dvec3_abs(dvec3 a)
{
    return (dvec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline dvec3 dvec3_splat(double value)
{
    return (dvec3){value, value, value};
}

static inline dvec3 dvec3_axis(int axis)
{
    return (dvec3){axis == 0, axis == 1, axis == 2};
}

static inline double dvec3_at(dvec3 a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline double dvec3_smallest(dvec3 a)
{
    return mind(mind(a.x, a.y), a.z);
}

static inline double dvec3_largest(dvec3 a)
{
    return maxd(maxd(a.x, a.y), a.z);
}

// The widest gap between two boxes along any axis; not positive if they meet.
static inline double gap_between_boxes(dvec3 a_low, dvec3 a_high, dvec3 b_low, dvec3 b_high)
{
    return dvec3_largest(dvec3_max(dvec3_sub(a_low, b_high), dvec3_sub(b_low, a_high)));
}

static inline int dvec3_largest_axis(dvec3 a)
{
    return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2;
}

static inline double dvec3_dot(dvec3 a, dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dvec3 dvec3_cross(dvec3 a, dvec3 b)
{
    return (dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dvec3_length_squared(dvec3 a)
{
    return dvec3_dot(a, a);
}

static inline double dvec3_length(dvec3 a)
{
    return sqrt(dvec3_dot(a, a));
}

static inline double dvec3_distance(dvec3 a, dvec3 b)
{
    return dvec3_length(dvec3_sub(a, b));
}

// The vector at unit length, or `fallback` if it has no direction.
static inline dvec3 dvec3_unit_or(dvec3 a, dvec3 fallback)
{
    double squared = dvec3_dot(a, a);
    return squared > 1e-280 ? dvec3_scale(a, 1 / sqrt(squared)) : fallback;
}

static inline dvec3 dvec3_unit(dvec3 a)
{
    return dvec3_unit_or(a, (dvec3){0, 1, 0});
}

// Some unit vector at right angles to a unit vector.
static inline dvec3 dvec3_perpendicular(dvec3 a)
{
    return dvec3_unit(fabs(a.x) > 0.5 ? (dvec3){a.y, -a.x, 0} : (dvec3){0, a.z, -a.y});
}

static inline dquat dquat_identity(void)
{
    return (dquat){0, 0, 0, 1};
}

static inline dvec3 dquat_vector(dquat q)
{
    return (dvec3){q.x, q.y, q.z};
}

static inline dquat dquat_inverse(dquat q)
{
    return (dquat){-q.x, -q.y, -q.z, q.w};
}

static inline double dquat_dot(dquat a, dquat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline dquat dquat_unit(dquat q)
{
    double factor = 1 / sqrt(dquat_dot(q, q));
    return (dquat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// Turns by b, then by a.
static inline dquat dquat_multiply(dquat a, dquat b)
{
    return (dquat){a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y), a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                   a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x), a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

static inline dvec3 dquat_rotate(dquat q, dvec3 v)
{
    dvec3 twice = dvec3_scale(dvec3_cross(dquat_vector(q), v), 2);
    return dvec3_add(dvec3_add_scaled(v, twice, q.w), dvec3_cross(dquat_vector(q), twice));
}

static inline dvec3 dquat_unrotate(dquat q, dvec3 v)
{
    return dquat_rotate(dquat_inverse(q), v);
}

// Its columns are the turned axes.
static inline dmat3 dmat3_from_rotation(dquat q)
{
    double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (dmat3){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                   {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                   {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline dmat3 dmat3_diagonal(dvec3 d)
{
    return (dmat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

// a·bᵀ
static inline dmat3 dmat3_outer(dvec3 a, dvec3 b)
{
    return (dmat3){dvec3_scale(a, b.x), dvec3_scale(a, b.y), dvec3_scale(a, b.z)};
}

static inline dvec3 dmat3_column(dmat3 m, int axis)
{
    return axis == 0 ? m.x : axis == 1 ? m.y : m.z;
}

static inline dmat3 dmat3_add(dmat3 a, dmat3 b)
{
    return (dmat3){dvec3_add(a.x, b.x), dvec3_add(a.y, b.y), dvec3_add(a.z, b.z)};
}

static inline dmat3 dmat3_scale(dmat3 m, double factor)
{
    return (dmat3){dvec3_scale(m.x, factor), dvec3_scale(m.y, factor), dvec3_scale(m.z, factor)};
}

static inline dmat3 dmat3_transpose(dmat3 m)
{
    return (dmat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline dvec3 dmat3_apply(dmat3 m, dvec3 v)
{
    return dvec3_add_scaled(dvec3_add_scaled(dvec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline dvec3 dmat3_apply_transposed(dmat3 m, dvec3 v)
{
    return (dvec3){dvec3_dot(m.x, v), dvec3_dot(m.y, v), dvec3_dot(m.z, v)};
}

static inline dmat3 dmat3_multiply(dmat3 a, dmat3 b)
{
    return (dmat3){dmat3_apply(a, b.x), dmat3_apply(a, b.y), dmat3_apply(a, b.z)};
}

static inline double dmat3_determinant(dmat3 m)
{
    return dvec3_dot(m.x, dvec3_cross(m.y, m.z));
}

// Zero if the matrix is singular.
static inline dmat3 dmat3_inverse(dmat3 m)
{
    double determinant = dmat3_determinant(m);
    dmat3 cofactors = {dvec3_cross(m.y, m.z), dvec3_cross(m.z, m.x), dvec3_cross(m.x, m.y)};
    return dmat3_scale(dmat3_transpose(cofactors), determinant != 0 ? 1 / determinant : 0);
}

// Takes a point from the frame that the pose describes to the frame that it is given in.
static inline dvec3 pose_apply(pose frame, dvec3 point)
{
    return dvec3_add(frame.position, dquat_rotate(frame.rotation, point));
}

static inline dvec3 pose_unapply(pose frame, dvec3 point)
{
    return dquat_unrotate(frame.rotation, dvec3_sub(point, frame.position));
}

static inline pose pose_identity(void)
{
    return (pose){{0, 0, 0}, {0, 0, 0, 1}};
}

static inline pose pose_multiply(pose parent, pose child)
{
    return (pose){pose_apply(parent, child.position), dquat_multiply(parent.rotation, child.rotation)};
}

// b as seen from a.
static inline pose pose_relative(pose a, pose b)
{
    return (pose){pose_unapply(a, b.position), dquat_multiply(dquat_inverse(a.rotation), b.rotation)};
}
