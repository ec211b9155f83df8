#include "collision/convex/simplex.h"

#include "base/work_meter.h"
#include "collision/convex/tuning.h"

static Vec3 reduce_segment(Simplex *simplex)
{
    assert(simplex->count == 2);
    Vec3 start = simplex->vertices[0].difference, along = vec3_sub(simplex->vertices[1].difference, start);
    float squared = vec3_length_squared(along), projection = -vec3_dot(start, along);
    if (projection > 0 && projection < squared) {
        simplex->weights[1] = projection / squared;
        simplex->weights[0] = 1 - simplex->weights[1];
        // (e × p) × e / |e|² equals p + t e, but stays perpendicular to the edge e even when the result is tiny.
        return vec3_scale(vec3_cross(vec3_cross(along, start), along), 1 / squared);
    }
    simplex->vertices[0] = simplex->vertices[projection > 0];
    simplex->weights[0] = 1;
    simplex->count = 1;
    return simplex->vertices[0].difference;
}

static Vec3 reduce_without(Simplex *simplex, uint32_t dropped)
{
    assert(simplex->count >= 2 && dropped < simplex->count);
    simplex->vertices[dropped] = simplex->vertices[--simplex->count];
    return simplex_reduce(simplex);
}

// The origin projects outside the simplex. The closest point is then on a side that omits a vertex whose weight is not
// positive. There is usually one such vertex; otherwise each side is tried.
static Vec3 reduce_to_side(Simplex *simplex)
{
    uint32_t outside = 0;
    for (uint32_t i = 0; i < simplex->count; i++)
        outside |= (uint32_t) !(simplex->weights[i] > 0) << i;
    if ((outside & (outside - 1)) == 0)
        return reduce_without(simplex, (uint32_t)__builtin_ctz(outside | 8));
    Simplex whole = *simplex;
    Vec3 nearest = reduce_without(simplex, (uint32_t)__builtin_ctz(outside));
    while (outside &= outside - 1) {
        Simplex side = whole;
        Vec3 point = reduce_without(&side, (uint32_t)__builtin_ctz(outside));
        if (vec3_length_squared(point) < vec3_length_squared(nearest)) {
            nearest = point;
            *simplex = side;
        }
    }
    return nearest;
}

static Vec3 reduce_triangle(Simplex *simplex)
{
    assert(simplex->count == 3);
    Vec3 a = simplex->vertices[0].difference;
    Vec3 u = vec3_sub(simplex->vertices[1].difference, a), v = vec3_sub(simplex->vertices[2].difference, a);
    Vec3 normal = vec3_cross(u, v);
    float squared = vec3_length_squared(normal);
    bool flat = squared <= FLAT_TRIANGLE * vec3_length_squared(u) * vec3_length_squared(v) + FLT_MIN;
    float inverse = flat ? 0 : 1 / squared;
    Vec3 across = vec3_cross(normal, a);
    simplex->weights[1] = -vec3_dot(across, v) * inverse;
    simplex->weights[2] = vec3_dot(across, u) * inverse;
    simplex->weights[0] = flat ? 0 : 1 - simplex->weights[1] - simplex->weights[2];
    if (simplex->weights[0] > 0 && simplex->weights[1] > 0 && simplex->weights[2] > 0)
        return vec3_scale(normal, vec3_dot(normal, a) * inverse);
    return reduce_to_side(simplex);
}

static Vec3 reduce_tetrahedron(Simplex *simplex)
{
    assert(simplex->count == 4);
    Vec3 a = simplex->vertices[0].difference;
    Mat3 edges = {vec3_sub(simplex->vertices[1].difference, a), vec3_sub(simplex->vertices[2].difference, a),
                  vec3_sub(simplex->vertices[3].difference, a)};
    float volume = mat3_determinant(edges);
    bool flat = volume * volume <= FLAT_TETRAHEDRON * vec3_length_squared(edges.x) * vec3_length_squared(edges.y) *
                                           vec3_length_squared(edges.z) +
                                       FLT_MIN;
    Vec3 weights = flat ? (Vec3){0} : mat3_apply(mat3_inverse(edges), vec3_negate(a));
    simplex->weights[0] = flat ? 0 : 1 - weights.x - weights.y - weights.z;
    simplex->weights[1] = weights.x;
    simplex->weights[2] = weights.y;
    simplex->weights[3] = weights.z;
    return simplex->weights[0] > 0 && vec3_smallest(weights) > 0 ? (Vec3){0} : reduce_to_side(simplex);
}

Vec3 simplex_reduce(Simplex *simplex)
{
    assert(simplex->count >= 1 && simplex->count <= 4);
    work_charge(WORK_SIMPLEX);
    switch (simplex->count) {
    case 2:
        return reduce_segment(simplex);
    case 3:
        return reduce_triangle(simplex);
    case 4:
        return reduce_tetrahedron(simplex);
    default:
        simplex->weights[0] = 1;
        return simplex->vertices[0].difference;
    }
}
