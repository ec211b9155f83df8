// Bounds on a shape when it is rotated, and on its motion while it rotates.
#include "math/four.h"
#include "shapes/shape.h"
#include "shapes/tuning.h"

static Aabb hull_bounds(const Hull *hull, Mat3 axes)
{
    Mat3 rows = mat3_transpose(axes);
    Float4 most[6] = {0}; // along each axis and against it; the centre is inside, so none is negative
    const Float4 *row = (const Float4 *)hull->columns;
    for (uint32_t i = 0; i < hull->vertex_count; i += 4, row += 3) {
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            Vec3 direction = mat3_column(rows, axis);
            Float4 along = row[0] * direction.x + row[1] * direction.y + row[2] * direction.z;
            most[axis] = float4_max(most[axis], along);
            most[axis + 3] = float4_max(most[axis + 3], -along);
        }
    }
    return (Aabb){{-float4_largest(most[3])[0], -float4_largest(most[4])[0], -float4_largest(most[5])[0]},
                  {float4_largest(most[0])[0], float4_largest(most[1])[0], float4_largest(most[2])[0]}};
}

// A plane whose normal is a world axis fills one side of the world. Any other fills all of it.
static Aabb plane_bounds(Vec3 normal)
{
    Vec3 reach = vec3_splat(PLANE_REACH), facing = vec3_abs(normal);
    if ((facing.x != 0) + (facing.y != 0) + (facing.z != 0) > 1)
        return aabb_around((Vec3){0}, reach);
    Vec3 axis = vec3_axis(vec3_largest_axis(facing));
    Vec3 down = vec3_scale(axis, copysignf(PLANE_REACH / 2, -vec3_dot(normal, axis)));
    return aabb_around(down, vec3_add_scaled(reach, axis, -PLANE_REACH / 2));
}

Aabb shape_bounds(const carom_shape *shape, Quat rotation)
{
    const Convex *convex = &shape->solid;
    Aabb sphere = aabb_around((Vec3){0}, vec3_splat(shape->radius));
    if (shape->symmetry == SYMMETRY_SPHERICAL)
        return sphere;
    if (shape->category == CATEGORY_CONVEX && convex->kind == CONVEX_SEGMENT) {
        Vec3 end = vec3_abs(quat_rotate(rotation, convex->half));
        return aabb_inflate(aabb_around((Vec3){0}, end), convex->radius);
    }
    if (shape->category == CATEGORY_CONVEX && convex->kind == CONVEX_HULL &&
        convex->hull->vertex_count <= MAX_EXACT_BOUNDS_VERTICES)
        return hull_bounds(convex->hull, mat3_from_rotation(rotation));
    if (shape->category == CATEGORY_CONVEX && convex->kind == CONVEX_HALF_SPACE)
        return plane_bounds(mat3_from_rotation(rotation).y);
    Aabb rotated = aabb_transform(shape->bounds, (Transform){.rotation = rotation});
    return (Aabb){vec3_max(rotated.low, sphere.low), vec3_min(rotated.high, sphere.high)};
}

float shape_reach(const carom_shape *shape, Vec3 direction)
{
    if (shape->category != CATEGORY_CONVEX)
        return vec3_dot(aabb_center(shape->bounds), direction) +
               vec3_dot(aabb_half(shape->bounds), vec3_abs(direction));
    if (shape->solid.kind == CONVEX_HALF_SPACE)
        return PLANE_REACH;
    return vec3_dot(convex_support(&shape->solid, direction), direction) + shape->solid.radius;
}

float shape_rotation_bound(const carom_shape *shape, Quat rotation, Vec3 rotation_vector)
{
    if (shape->symmetry == SYMMETRY_SPHERICAL)
        return 0;
    if (shape->symmetry == SYMMETRY_NONE)
        return vec3_length(rotation_vector) * shape->radius;
    // Spin about the axis of symmetry does not move the surface, and neither does rotating a capsule's round caps about
    // their centres.
    Vec3 axis = quat_rotate(rotation, (Vec3){0, 1, 0});
    return vec3_length(vec3_cross(rotation_vector, axis)) * (shape->radius - shape->solid.radius);
}
