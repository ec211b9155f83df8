#include "collision/convex/simplex.h"

#include "base/work_meter.h"

static Vec3 reduce_segment(Simplex *shape)
{
    Vec3 start = shape->vertices[0].difference, along = vec3_sub(shape->vertices[1].difference, start);
    float squared = vec3_length_squared(along), reach = -vec3_dot(start, along);
    if (reach > 0 && reach < squared) {
        shape->weights[1] = reach / squared;
        shape->weights[0] = 1 - shape->weights[1];
        // By cross products, the result is at right angles to the segment however near the origin it passes.
        return vec3_scale(vec3_cross(vec3_cross(along, start), along), 1 / squared);
    }
    shape->vertices[0] = shape->vertices[reach > 0];
    shape->weights[0] = 1;
    shape->count = 1;
    return shape->vertices[0].difference;
}

static Vec3 reduce_without(Simplex *shape, uint32_t dropped)
{
    shape->vertices[dropped] = shape->vertices[--shape->count];
    return simplex_reduce(shape);
}

// The nearest point lies on a side that leaves out a vertex whose weight is not positive. Mostly there is one such.
static Vec3 reduce_to_side(Simplex *shape)
{
    uint32_t outside = 0;
    for (uint32_t i = 0; i < shape->count; i++)
        outside |= (uint32_t) !(shape->weights[i] > 0) << i;
    if ((outside & (outside - 1)) == 0)
        return reduce_without(shape, (uint32_t)__builtin_ctz(outside | 8));
    Simplex whole = *shape;
    Vec3 nearest = reduce_without(shape, (uint32_t)__builtin_ctz(outside));
    while (outside &= outside - 1) {
        Simplex side = whole;
        Vec3 point = reduce_without(&side, (uint32_t)__builtin_ctz(outside));
        if (vec3_length_squared(point) < vec3_length_squared(nearest)) {
            nearest = point;
            *shape = side;
        }
    }
    return nearest;
}

static Vec3 reduce_triangle(Simplex *shape)
{
    Vec3 a = shape->vertices[0].difference;
    Vec3 u = vec3_sub(shape->vertices[1].difference, a), v = vec3_sub(shape->vertices[2].difference, a);
    Vec3 normal = vec3_cross(u, v);
    float squared = vec3_length_squared(normal);
    bool flat = squared <= 1e-10f * vec3_length_squared(u) * vec3_length_squared(v) + FLT_MIN;
    float inverse = flat ? 0 : 1 / squared;
    Vec3 across = vec3_cross(normal, a);
    shape->weights[1] = -vec3_dot(across, v) * inverse;
    shape->weights[2] = vec3_dot(across, u) * inverse;
    shape->weights[0] = flat ? 0 : 1 - shape->weights[1] - shape->weights[2];
    if (shape->weights[0] > 0 && shape->weights[1] > 0 && shape->weights[2] > 0)
        return vec3_scale(normal, vec3_dot(normal, a) * inverse);
    return reduce_to_side(shape);
}

static Vec3 reduce_tetrahedron(Simplex *shape)
{
    Vec3 a = shape->vertices[0].difference;
    Mat3 edges = {vec3_sub(shape->vertices[1].difference, a), vec3_sub(shape->vertices[2].difference, a),
                  vec3_sub(shape->vertices[3].difference, a)};
    float volume = mat3_determinant(edges);
    bool flat =
        volume * volume <=
        1e-11f * vec3_length_squared(edges.x) * vec3_length_squared(edges.y) * vec3_length_squared(edges.z) + FLT_MIN;
    Vec3 weights = flat ? (Vec3){0} : mat3_apply(mat3_inverse(edges), vec3_negate(a));
    shape->weights[0] = flat ? 0 : 1 - weights.x - weights.y - weights.z;
    shape->weights[1] = weights.x;
    shape->weights[2] = weights.y;
    shape->weights[3] = weights.z;
    return shape->weights[0] > 0 && vec3_smallest(weights) > 0 ? (Vec3){0} : reduce_to_side(shape);
}

Vec3 simplex_reduce(Simplex *shape)
{
    work_charge(WORK_SIMPLEX);
    switch (shape->count) {
    case 2:
        return reduce_segment(shape);
    case 3:
        return reduce_triangle(shape);
    case 4:
        return reduce_tetrahedron(shape);
    default:
        shape->weights[0] = 1;
        return shape->vertices[0].difference;
    }
}
