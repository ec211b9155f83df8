#include "dynamics/bodies/inertia.h"

Vec3 body_inverse_mass(const BodySet *bodies, uint32_t body)
{
    return vec3_scale(free_axes(body_lock(bodies, body)), bodies->traits.items[body].inverse_mass);
}

static Quat principal_frame(const BodySet *bodies, uint32_t body, Quat rotation)
{
    return quat_multiply(rotation, body_shape(bodies, body)->principal_rotation);
}

// The symmetric matrix with these values along these axes.
static inline Mat3 along_axes(Mat3 axes, Vec3 values)
{
    Mat3 scaled = {vec3_scale(axes.x, values.x), vec3_scale(axes.y, values.y), vec3_scale(axes.z, values.z)};
    return mat3_multiply(scaled, mat3_transpose(axes));
}

static Vec3 principal_inertia(const BodySet *bodies, uint32_t body)
{
    return vec3_scale(body_shape(bodies, body)->principal_inertia, bodies->traits.items[body].mass);
}

Mat3 body_inertia(const BodySet *bodies, uint32_t body, Quat rotation)
{
    return along_axes(mat3_from_rotation(principal_frame(bodies, body, rotation)), principal_inertia(bodies, body));
}

// I^½ among the free axes. That tensor A is at most 2 by 2, so √A = (A + √det E) / √(trace + 2 √det), where E is the
// identity on those axes. With one free axis the determinant is 0, and the formula still holds.
static Mat3 locked_root_inertia(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 free)
{
    Mat3 keep = mat3_diagonal(free), whole = body_inertia(bodies, body, rotation);
    Mat3 inertia = mat3_multiply(keep, mat3_multiply(whole, keep));
    float trace = inertia.x.x + inertia.y.y + inertia.z.z;
    if (trace == 0)
        return inertia;
    Mat3 unit = mat3_scale(inertia, 1 / trace);
    float minors = unit.x.x * unit.y.y + unit.y.y * unit.z.z + unit.z.z * unit.x.x -
                   (unit.x.y * unit.x.y + unit.y.z * unit.y.z + unit.z.x * unit.z.x);
    float root = sqrtf(maxf(minors, 0));
    return mat3_scale(mat3_add(unit, mat3_scale(keep, root)), sqrtf(trace / (1 + 2 * root)));
}

Mat3 body_inverse_root_inertia(const BodySet *bodies, uint32_t body, Quat rotation)
{
    const BodyTraits *traits = &bodies->traits.items[body];
    uint32_t lock = body_lock(bodies, body) >> 3;
    if (lock && traits->flags & BODY_DYNAMIC) {
        Vec3 free = free_axes(lock);
        Mat3 root = locked_root_inertia(bodies, body, rotation, free);
        Mat3 filled = mat3_add(root, mat3_diagonal(vec3_sub(vec3_splat(1), free)));
        return mat3_multiply(mat3_inverse(filled), mat3_diagonal(free));
    }
    if (!(traits->flags & BODY_GYROSCOPIC))
        return mat3_diagonal(traits->inverse_root_inertia);
    return along_axes(mat3_from_rotation(principal_frame(bodies, body, rotation)), traits->inverse_root_inertia);
}

Mat3 body_inverse_inertia(const BodySet *bodies, uint32_t body, Quat rotation)
{
    Mat3 root = body_inverse_root_inertia(bodies, body, rotation);
    return mat3_multiply(root, root);
}

Vec3 body_spin(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 angular_velocity)
{
    assert(body_has(bodies, body, BODY_DYNAMIC));
    const BodyTraits *traits = &bodies->traits.items[body];
    uint32_t lock = body_lock(bodies, body) >> 3;
    if (lock)
        return mat3_apply(locked_root_inertia(bodies, body, rotation, free_axes(lock)), angular_velocity);
    Vec3 root = traits->inverse_root_inertia;
    if (!(traits->flags & BODY_GYROSCOPIC))
        return vec3_scale(angular_velocity, 1 / root.x);
    Quat frame = principal_frame(bodies, body, rotation);
    Vec3 local = quat_unrotate(frame, angular_velocity);
    return quat_rotate(frame, (Vec3){local.x / root.x, local.y / root.y, local.z / root.z});
}

Mat3 body_inverse_root_and_spin(const BodySet *bodies, uint32_t body, Vec3 *spin)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    if (body_lock(bodies, body) || !body_has(bodies, body, BODY_GYROSCOPIC)) {
        *spin = body_spin(bodies, body, motion->rotation, motion->angular_velocity);
        return body_inverse_root_inertia(bodies, body, motion->rotation);
    }
    Mat3 axes = mat3_from_rotation(principal_frame(bodies, body, motion->rotation));
    Vec3 root = bodies->traits.items[body].inverse_root_inertia,
         local = mat3_apply_transposed(axes, motion->angular_velocity);
    *spin = mat3_apply(axes, (Vec3){local.x / root.x, local.y / root.y, local.z / root.z});
    return along_axes(axes, root);
}

Vec3 body_angular_momentum(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 angular_velocity)
{
    Quat frame = principal_frame(bodies, body, rotation);
    return quat_rotate(frame, vec3_multiply(principal_inertia(bodies, body), quat_unrotate(frame, angular_velocity)));
}
