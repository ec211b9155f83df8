// Two boxes, by the fifteen axes of the separating axis theorem (Gottschalk, Lin and Manocha, 1996).
#include "collision/convex/axis.h"
#include "math/four.h"

static float4 spread(vec3 v)
{
    return (float4){v.x, v.y, v.z, v.z};
}

static float4 magnitude(float4 v)
{
    return (float4)((mask4)v & INT32_MAX);
}

static float4 next_lanes(float4 v)
{
    return (float4){v[1], v[2], v[0], v[0]};
}

static int largest_lane(float4 v)
{
    return __builtin_ctz(mask4_bits(v == float4_largest(v)) | 4);
}

typedef struct {
    float separation;
    int of_a, of_b;
} edge_pair;

// Each lane crosses one of a's axes with b's axis j.
static edge_pair best_edges(const convex_pair *pair)
{
    float4 columns[3] = {spread(pair->axes.x), spread(pair->axes.y), spread(pair->axes.z)};
    float4 half_1 = next_lanes(spread(pair->a->half)), half_2 = next_lanes(half_1);
    float4 offset_1 = next_lanes(spread(pair->position)), offset_2 = next_lanes(offset_1);
    edge_pair best = {-FLT_MAX, 0, 0};
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        float4 edge_1 = next_lanes(columns[j]), edge_2 = next_lanes(edge_1);
        float4 reach = half_1 * magnitude(edge_2) + half_2 * magnitude(edge_1) +
                       vec3_at(pair->b->half, (j + 1) % 3) * magnitude(columns[(j + 2) % 3]) +
                       vec3_at(pair->b->half, (j + 2) % 3) * magnitude(columns[(j + 1) % 3]);
        float4 squared = edge_1 * edge_1 + edge_2 * edge_2;
        float4 separations =
            (magnitude(offset_2 * edge_1 - offset_1 * edge_2) - reach) / float4_root(squared + FLT_MIN);
        // Parallel edges span no axis, and the faces cover their case.
        separations = (float4)mask4_select(squared > 1e-4f, (mask4)separations, (mask4)spread(vec3_splat(-FLT_MAX)));
        int lane = largest_lane(separations);
        if (separations[lane] > best.separation)
            best = (edge_pair){separations[lane], lane, j};
    }
    return best;
}

static vec3 towards_b(const convex_pair *pair, vec3 axis)
{
    return vec3_scale(axis, copysignf(1, vec3_dot(axis, pair->position)));
}

// The middle of the box's edge along `axis` that lies farthest in a direction.
static vec3 edge_middle(const convex *box, int axis, vec3 direction)
{
    return vec3_multiply(convex_support(box, direction), vec3_sub(vec3_splat(1), vec3_axis(axis)));
}

static separating_axis edge_axis(const convex_pair *pair, edge_pair edges)
{
    segment a = {.direction = vec3_axis(edges.of_a), .half = vec3_at(pair->a->half, edges.of_a)};
    segment b = {.direction = mat3_column(pair->axes, edges.of_b), .half = vec3_at(pair->b->half, edges.of_b)};
    vec3 normal = towards_b(pair, vec3_unit(vec3_cross(a.direction, b.direction)));
    a.middle = edge_middle(pair->a, edges.of_a, normal);
    b.middle =
        point_of_b(pair, edge_middle(pair->b, edges.of_b, mat3_apply_transposed(pair->axes, vec3_negate(normal))));
    vec3 on_a, on_b;
    nearest_on_segments(a, b, &on_a, &on_b);
    return axis_between(pair, normal, on_a, on_b);
}

separating_axis box_axis(const convex_pair *pair, float limit)
{
    mat3 reach = {vec3_abs(pair->axes.x), vec3_abs(pair->axes.y), vec3_abs(pair->axes.z)};
    vec3 half_a = pair->a->half, half_b = pair->b->half;
    vec3 faces_a = vec3_sub(vec3_abs(pair->position), vec3_add(half_a, mat3_apply(reach, half_b)));
    vec3 faces_b = vec3_sub(vec3_abs(mat3_apply_transposed(pair->axes, pair->position)),
                            vec3_add(half_b, mat3_apply_transposed(reach, half_a)));
    // Near ties go to a's face, then to b's, so that the choice does not flicker.
    float tie = 1e-3f * minf(pair->a->size, pair->b->size);
    bool of_b = vec3_largest(faces_b) > vec3_largest(faces_a) + tie;
    vec3 faces = of_b ? faces_b : faces_a;
    int axis = largest_lane(spread(faces));
    separating_axis face = {.normal = towards_b(pair, of_b ? mat3_column(pair->axes, axis) : vec3_axis(axis)),
                            .separation = vec3_largest(faces)};
    if (face.separation > limit)
        return face;
    edge_pair edges = best_edges(pair);
    return edges.separation > face.separation + 2 * tie ? edge_axis(pair, edges) : face;
}
